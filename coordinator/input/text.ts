/** From the bytes of a file to its text and its lines. */
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { constants, createGunzip } from 'node:zlib';
import type { InputFile } from '../../scenarios/kernel/index.ts';
import { codeOf, messageOf } from '../../support/errors.ts';
import { whyUnreadable } from '../../support/text-file.ts';

type Refuse = InputFile['refuse'];

const MAX_LINE_LENGTH = 100_000_000;
/** A spreadsheet can save a million empty rows. */
const MAX_EMPTY_LINES = 2_000_000;
const NOT_EMPTY = /[^\s,;|"]/;

/** Gzip may unpack to this many bytes, and this many more for each of its own. Logs shrink ten- to fiftyfold. */
const MAX_UNPACKED = { bytes: 20_000_000, ratio: 250 };
const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);

const IF_PACKED =
  'If it is packed, unpack it with zstd -dc, lz4 -dc, bzip2 -dc, xz -dc or unzip, or have it written without ' +
  'compression (in Spark, spark.eventLog.compress=false). If it is a workbook, save the sheet as CSV.';

/** With Z_FINISH, data that is cut off is an error. With Z_SYNC_FLUSH it is not. */
async function* gunzip(path: string, finishFlush: number, refuse: Refuse): AsyncGenerator<Buffer> {
  // The loop below gets the errors of both streams, so the callback has nothing to do.
  const stream = pipeline(createReadStream(path), createGunzip({ chunkSize: 1 << 16, finishFlush }), () => {});
  let unpacked = 0;
  for await (const bytes of stream) {
    unpacked += bytes.length;
    if (unpacked > MAX_UNPACKED.bytes + MAX_UNPACKED.ratio * stream.bytesWritten) {
      refuse(
        `the gzip data unpacks to more than ${MAX_UNPACKED.ratio} times its size, the limit. If that is meant, unpack it with: gzip -dc FILE > NEW_FILE`,
      );
    }
    yield bytes;
  }
}

async function* readGzip(path: string, refuse: Refuse, onCutOff: () => void): AsyncGenerator<Buffer> {
  let delivered = 0;
  try {
    for await (const bytes of gunzip(path, constants.Z_FINISH, refuse)) {
      delivered += bytes.length;
      yield bytes;
    }
  } catch (error) {
    if (codeOf(error) !== 'Z_BUF_ERROR') throw error;
    // A stream that fails drops what it has buffered, and how much that is depends on timing. A second pass fetches
    // the rest, so that a file that is cut off gives the same text every time.
    for await (const bytes of gunzip(path, constants.Z_SYNC_FLUSH, refuse)) {
      if (delivered < bytes.length) yield bytes.subarray(Math.max(delivered, 0));
      delivered -= bytes.length;
    }
    onCutOff();
  }
}

/** `onCutOff` is called after the last piece of gzip that ends too soon. A last character that is cut in two is dropped. */
export async function* readPieces(path: string, refuse: Refuse, onCutOff: () => void): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  try {
    const isGzip = GZIP_MAGIC.equals(await buffer(createReadStream(path, { end: 1 })));
    for await (const bytes of isGzip ? readGzip(path, refuse, onCutOff) : createReadStream(path))
      yield decoder.decode(bytes, { stream: true });
  } catch (error) {
    const code = codeOf(error);
    if (code === undefined) throw error;
    if (code.startsWith('Z_')) refuse(`the gzip data is damaged (${messageOf(error)}). Copy the file again.`);
    const advice = code === 'ERR_ENCODING_INVALID_ENCODED_DATA' ? ` ${IF_PACKED}` : '';
    refuse(`cannot read the file: ${whyUnreadable(error)}${advice}`);
  }
}

/**
 * `node:readline` does not serve here. It has no limit on a line's length, and newer versions of Node also end a line
 * at U+2028, which would split a record of JSON and make a file's rows depend on the version.
 */
export async function visitLines(
  pieces: AsyncIterable<string>,
  refuse: Refuse,
  visit: Parameters<InputFile['lines']>[0],
): Promise<void> {
  let line = 1;
  let emptyLines = 0;
  let unfinished = '';
  let afterReturn = false;
  for await (const piece of pieces) {
    const texts = (afterReturn && piece.startsWith('\n') ? piece.slice(1) : piece).split(/\r\n?|\n/);
    afterReturn = piece.endsWith('\r');
    texts[0] = unfinished + texts[0];
    if (texts[0].length > MAX_LINE_LENGTH)
      refuse(`the line has more than ${MAX_LINE_LENGTH} characters, the limit. Remove it, or break it up.`, line);
    unfinished = texts.pop() as string;
    for (const text of texts) {
      emptyLines = NOT_EMPTY.test(text) ? 0 : emptyLines + 1;
      if (emptyLines > MAX_EMPTY_LINES)
        refuse(`more than ${MAX_EMPTY_LINES} lines in a row are empty, the limit. Remove them.`, line);
      if (visit(text, line++, true) === false) return;
    }
  }
  if (unfinished !== '') visit(unfinished, line, false);
}
