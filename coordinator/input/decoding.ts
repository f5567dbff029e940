/** From the bytes of a file to its text and its lines. */
import { createReadStream } from 'node:fs';
import { finished } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import type { InputFile } from '../../scenarios/kernel/index.ts';
import { codeOf, messageOf } from '../../support/errors.ts';
import { whyUnreadable } from '../../support/text-file.ts';

type Refuse = InputFile['refuse'];

const LONGEST_LINE = 100_000_000;
/** A spreadsheet can save a million empty rows. */
const MOST_EMPTY_LINES = 2_000_000;
const NOT_EMPTY = /[^\s,;|"]/;
/** Gzip may unpack to this many bytes, and this many more for each of its own. Logs shrink ten- to fiftyfold. */
const UNPACKED = { bytes: 20_000_000, ratio: 250 };
/** Gzip shrinks data a thousandfold at most, so this bounds what one piece unpacks to. */
const PIECE_BYTES = 1 << 16;

const GZIP = '\x1f\x8b';
/** How other packed files begin, and the remedy. */
const PACKED: readonly (readonly [RegExp, string])[] = [
  [/^\x28\xb5\x2f\xfd/, 'packed with zstd. Unpack it with: zstd -dc FILE > NEW_FILE'],
  [/^[^\s -~]\x22\x4d[^\s -~]/, 'packed with lz4. Unpack it with: lz4 -dc FILE > NEW_FILE'],
  [/^BZh\d1AY/, 'packed with bzip2. Unpack it with: bzip2 -dc FILE > NEW_FILE'],
  [/^\xfd7zXZ/, 'packed with xz. Unpack it with: xz -dc FILE > NEW_FILE'],
  [
    /^(LZ4Block|\x82SNAPPY)/,
    "packed with one of Java's block codecs, which no common command unpacks. Have it written without compression (in Spark, spark.eventLog.compress=false)",
  ],
  [/^PK[^\s -~]{2}/, 'a zip archive or a workbook. Unpack it with unzip, or save the sheet as CSV'],
];

/** A stream that fails drops what it holds, so the output is collected: a cut-off file gives the same text every time. */
async function* gunzipped(packed: AsyncIterable<Buffer>, refuse: Refuse, onCutOff: () => void): AsyncGenerator<Buffer> {
  const gunzip = createGunzip({ chunkSize: PIECE_BYTES });
  const output: Buffer[] = [];
  let wake = (_: unknown): void => {};
  let allowance = UNPACKED.bytes;
  gunzip.on('close', () => wake(undefined));
  gunzip.on('data', (piece) => {
    output.push(piece);
    allowance -= piece.length;
  });
  const fault = finished(gunzip).catch((error) => error);
  for await (const piece of packed) {
    // A write that meets damaged data never calls back.
    await new Promise((resolve) => {
      wake = resolve;
      gunzip.write(piece, resolve);
    });
    allowance += UNPACKED.ratio * piece.length;
    if (allowance < 0) {
      refuse(
        `the gzip data unpacks to more than ${UNPACKED.ratio} times its size, the limit. If that is meant, unpack it with: gzip -dc FILE > NEW_FILE`,
      );
    }
    if (gunzip.destroyed) break;
    yield* output.splice(0);
  }
  gunzip.end();
  const error = await fault;
  if (error && codeOf(error) !== 'Z_BUF_ERROR')
    refuse(`the gzip data is damaged (${messageOf(error)}). Copy the file again.`);
  yield* output;
  if (error) onCutOff();
}

async function* unpacked(path: string, refuse: Refuse, onCutOff: () => void): AsyncGenerator<Buffer> {
  let start = '';
  for await (const piece of createReadStream(path, { end: 7, encoding: 'latin1' })) start += piece;
  const packing = PACKED.find(([mark]) => mark.test(start));
  if (packing !== undefined) refuse(`the file is ${packing[1]}`);
  const bytes = createReadStream(path, { highWaterMark: PIECE_BYTES });
  yield* start.startsWith(GZIP) ? gunzipped(bytes, refuse, onCutOff) : bytes;
}

/** `onCutOff` is called after the last piece of gzip that ends too soon. A last character that is cut in two is dropped. */
export async function* piecesOf(path: string, refuse: Refuse, onCutOff: () => void): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  try {
    for await (const bytes of unpacked(path, refuse, onCutOff)) yield decoder.decode(bytes, { stream: true });
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    refuse(`cannot read the file: ${whyUnreadable(error)}`);
  }
}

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
    if (texts[0].length > LONGEST_LINE)
      refuse(`the line has more than ${LONGEST_LINE} characters, the limit. Remove it, or break it up.`, line);
    unfinished = texts.pop() as string;
    for (const text of texts) {
      emptyLines = NOT_EMPTY.test(text) ? 0 : emptyLines + 1;
      if (emptyLines > MOST_EMPTY_LINES)
        refuse(`more than ${MOST_EMPTY_LINES} lines in a row are empty, the limit. Remove them.`, line);
      if (visit(text, line++, true) === false) return;
    }
  }
  if (unfinished !== '') visit(unfinished, line, false);
}
