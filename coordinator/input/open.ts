/** A user's file, as a scenario's reader sees it. */
import { createReadStream } from 'node:fs';
import type { InputFile } from '../../scenarios/kernel/index.ts';
import { checkLimits, parseJson, visitJsonObjects } from './json.ts';
import { applySchema } from './json-schema.ts';
import { findMissingColumns, visitHeaderless, visitTable } from './table.ts';
import { readPieces, visitLines } from './text.ts';

const MAX_TEXT_LENGTH = 200_000_000;

/** A message may quote a name of any length. Its start says where, and its end what to do. */
const shortened = (message: string): string =>
  message.length > 2000 ? `${message.slice(0, 700)} ... ${message.slice(-700)}` : message;

export type Listener = Pick<InputFile, 'warn' | 'refuse' | 'supplyDefaults'>;

export function openInput(path: string, size: number, listener: Listener): InputFile {
  const { warn } = listener;
  const refuse: InputFile['refuse'] = (message, line) => listener.refuse(shortened(message), line);
  let cutOff = false;
  function noteCutOff(): void {
    if (!cutOff) warn('the gzip data is cut off, so the file is read only as far as it goes');
    cutOff = true;
  }

  async function text(): Promise<string> {
    const pieces: string[] = [];
    let length = 0;
    for await (const piece of readPieces(path, refuse, () =>
      refuse('the gzip data is cut off. Copy the file again.'),
    )) {
      length += piece.length;
      if (length > MAX_TEXT_LENGTH)
        refuse(`the file has more than ${MAX_TEXT_LENGTH} characters, the limit. Use a part of it.`);
      pieces.push(piece);
    }
    return pieces.join('');
  }

  const file: InputFile = {
    ...listener,
    refuse,
    size,
    stream: () => createReadStream(path),
    pieces: () => readPieces(path, refuse, noteCutOff),
    text,
    // What is left of a line where gzip is cut off could pass for a whole one.
    lines: (visit) =>
      visitLines(file.pieces(), refuse, (text, line, ended) => (ended || !cutOff) && visit(text, line, ended)),
    table: (layout, visit) => visitTable(file, layout, visit),
    missingColumns: (layout) => findMissingColumns(file, layout),
    rows: (columns, visit) => visitHeaderless(file, columns, visit),
    json: async (schema) => applySchema(parseJson(await text(), refuse), schema, refuse),
    jsonObjects: (visitor) => visitJsonObjects(file, visitor),
    checkJson: (text, line) => checkLimits(text, refuse, line),
  };
  return file;
}
