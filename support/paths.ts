import { homedir } from 'node:os';
import { parse, relative, resolve } from 'node:path';

/** A path as the user would type it from the current folder. */
export function shownPath(path: string): string {
  const short = relative(process.cwd(), path) || '.';
  return short.startsWith('..') ? resolve(path) : short;
}

export const pathFrom = (folder: string, typed: string): string => resolve(folder, typed.replace(/^~(?=\/)/, homedir));

/** It names a folder too, so a file called ...yaml keeps its ending. */
export function studyName(path: string): string {
  const { name, base } = parse(path);
  return /^\.+$/.test(name) ? base : name;
}

export const isScenarioFile = (path: string): boolean => /\.[cm]?[jt]s$/i.test(path);

/** A word as a shell must be given it. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
