import { readFile, stat } from 'node:fs/promises';
import { codeOf, reasonOf } from './errors.ts';

/** Why a file could not be read, with the remedy. */
export function whyUnreadable(error: unknown): string {
  if (codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA') return 'it is not UTF-8 text. Save it as UTF-8.';
  return `${reasonOf(error)}.`;
}

export async function sizeOfFile(path: string): Promise<number> {
  const status = await stat(path);
  if (!status.isFile())
    throw new Error(status.isDirectory() ? 'it is a folder, not a file' : 'it is not a regular file');
  return status.size;
}

export async function readText(path: string): Promise<string> {
  return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path));
}
