/** The names by which a run directory is known. They are here because reading a study needs them as well as the store. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const MANIFEST_FILE = 'run.json';
export const LOG_FILE = 'results.jsonl';
export const LOCK_FOLDER = '.lock';
export const CONTENTS_FOLDER = 'contents';

/** Other programs write a run.json too, but no log beside it. A run that is starting has only its lock and contents. */
export function looksLikeRun(folder: string): boolean {
  const has = (name: string): boolean => existsSync(join(folder, name));
  return (has(LOG_FILE) && has(MANIFEST_FILE)) || (has(LOCK_FOLDER) && has(CONTENTS_FOLDER));
}
