import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../support/errors.ts';
import { MANIFEST_FILE } from '../../support/run-directory.ts';

export const isRun = (directory: string): boolean => existsSync(join(directory, MANIFEST_FILE));

/** The paths from `folder` to the runs in it, at most `depth` folders down. A run itself gives the one path ''. */
function runsIn(folder: string, depth: number): string[] {
  if (isRun(folder)) return [''];
  if (depth === 0 || !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder)
    .filter((name) => !name.startsWith('.'))
    .sort()
    .flatMap((name) => runsIn(join(folder, name), depth - 1).map((rest) => (rest === '' ? name : join(name, rest))));
}

export function requireRunsIn(folder: string, depth: number): string[] {
  const found = runsIn(folder, depth);
  if (found.length > 0) return found;
  const why = existsSync(folder) ? 'holds no run' : 'does not exist';
  throw new InputError(`${folder} ${why}. Give a folder that "croupier run" wrote, or one that holds such folders.`);
}
