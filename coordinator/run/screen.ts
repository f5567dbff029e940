/** Pages, and every format of `compare` and `history`, are made to be shared. This takes out what is private to a machine. */
import { isAbsolute, join, resolve, sep } from 'node:path';
import { environmentValues } from '../../support/environment.ts';
import { type Screen, screenFor } from '../../support/sharing.ts';
import { readWithheld } from '../store/withheld.ts';
import type { Manifest } from './manifest.ts';
import type { Run } from './run.ts';

/** Enough for a folder of nights, each a folder of studies. */
const MAX_DEPTH = 3;

/** The names and values that a study states, as JSON. */
function statedBy({ study, scenario, origin }: Manifest): string {
  const names = [scenario, ...scenario.parameters, ...scenario.metrics].map(({ name }) => name);
  return JSON.stringify([study, origin, names]);
}

/**
 * Hides host names, this environment's values and those that the runs met. What a study states stays unless it is a
 * secret, since a job is often named after its study, and sets a policy from a variable.
 */
export function readScreen(runs: readonly Run[], hosts: readonly string[] = []): Screen {
  const stated = runs.map(({ manifest }) => statedBy(manifest)).join();
  const isStated = (value: string): boolean => stated.includes(JSON.stringify(value));
  const values = [...environmentValues(), ...runs.flatMap(({ directory }) => readWithheld(directory))];
  return screenFor(
    new Map([
      ...values
        .filter(({ value, secret }) => secret || !isStated(value))
        .map(({ name, value }) => [value, `$${name}`] as const),
      ...hosts.filter((host) => host !== '' && !isStated(host)).map((host) => [host, 'a machine'] as const),
    ]),
  );
}

/**
 * Returns what names a run in one of these folders, which are as the user typed them. An absolute one keeps only as
 * many of its last names as tell it from the others.
 */
export function folderNamer(folders: readonly string[]): (directory: string) => string {
  const absolute = [...new Set(folders.filter(isAbsolute).map((folder) => resolve(folder)))];
  const tailOf = (folder: string, depth: number): string => folder.split(sep).filter(Boolean).slice(-depth).join(sep);
  let depth = 1;
  while (new Set(absolute.map((folder) => tailOf(folder, depth))).size < absolute.length && depth < MAX_DEPTH) depth++;
  return (directory) => {
    if (!isAbsolute(directory)) return directory;
    const path = resolve(directory);
    const folder = absolute.find((candidate) => `${path}${sep}`.startsWith(`${candidate}${sep}`)) ?? path;
    return join(tailOf(folder, depth), path.slice(folder.length));
  };
}
