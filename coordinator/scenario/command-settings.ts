/** Reads an external program's `env` and `maxSeed`. */

import { quoted } from '../../support/plain-data.ts';
import { wholeNumber } from '../../support/wording.ts';
import type { Entry } from '../entries/entry.ts';
import type { Study } from '../study/study.ts';

/** A map whose keys are the user's to choose. */
export const freeFields = (entry: Entry, example: string): Map<string, Entry> =>
  entry.fields(entry.isMap ? Object.keys(entry.value as object) : [], 'name', example);

/** A word for a program, so that 1.0 and 007 stay as they are. */
export const asWritten = (entry: Entry): string => entry.source ?? String(entry.value);

/** In the order of their names, so that the order in the study does not count. */
export function readEnvironment(entry: Entry | undefined): Record<string, string> {
  const variables = [...(entry ? freeFields(entry, '{ OMP_NUM_THREADS: "1" }') : [])].map(([name, field]) => {
    if (!/^[^=\s\0]+$/.test(name))
      field.fail(`${quoted(name)} is no name for a variable. Write NAME: value, with a colon and a space.`);
    if (typeof field.value === 'object' || asWritten(field).includes('\0')) field.expected('text. Put it in quotes');
    return [name, asWritten(field)];
  });
  return Object.fromEntries(variables.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Two replications with one seed would count one result twice. `reserved` seeds go to the confirmation of a search. */
export function withinSeeds(
  maxSeedEntry: Entry,
  replications: Study['replications'],
  reserved: number,
): Study['replications'] {
  const maxSeed = maxSeedEntry.number();
  const needed = reserved + (typeof replications === 'number' ? replications : replications.min);
  if (needed > maxSeed) {
    maxSeedEntry.fail(
      `maxSeed is ${wholeNumber(maxSeed)}, but the study needs ${wholeNumber(needed)} different seeds. Raise maxSeed, or lower replications.`,
    );
  }
  return typeof replications === 'number'
    ? replications
    : { ...replications, max: Math.min(replications.max, maxSeed) };
}
