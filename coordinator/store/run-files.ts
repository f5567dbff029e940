/** The names that a run keeps for its own files. */

import { basename, dirname, join } from 'node:path';
import { CONTENTS_FOLDER, LOCK_FOLDER, LOG_FILE, MANIFEST_FILE } from '../../support/run-directory.ts';
import { kindOfFile } from './recognise.ts';
import { TABLE_NAMES } from './tables.ts';

export const REPORT_FILE = 'report.html';
export const STAMP_FILE = '.derived';
export const WITHHELD_FILE = 'withheld.json';
export const LOCK_OWNER_FILE = '.lock-owner';
export const FIGURES_FOLDER = 'figures';

/** Those at the top of a run directory. */
export const RUN_FILES: readonly string[] = [
  MANIFEST_FILE,
  LOG_FILE,
  REPORT_FILE,
  STAMP_FILE,
  WITHHELD_FILE,
  LOCK_FOLDER,
  LOCK_OWNER_FILE,
  FIGURES_FOLDER,
  CONTENTS_FOLDER,
  ...TABLE_NAMES.map((table) => `${table}.csv`),
];

/** A run.json alone proves nothing, since other programs use the name too. */
const holdsRun = (folder: string): boolean =>
  kindOfFile(join(folder, MANIFEST_FILE)) === 'manifest' || kindOfFile(join(folder, LOG_FILE)) === 'log';

/** The directory of the run that has a file at `path`, or may write one there. `path` has no links in it. */
export function runThatOwns(path: string): string | undefined {
  // Some file systems ignore letter case.
  const name = basename(path).toLowerCase();
  const folder = dirname(path);
  if (RUN_FILES.includes(name) && holdsRun(folder)) return folder;
  const inside = basename(folder) === CONTENTS_FOLDER || (basename(folder) === FIGURES_FOLDER && name.endsWith('.svg'));
  return inside && holdsRun(dirname(folder)) ? dirname(folder) : undefined;
}
