import { countBy } from '../../support/collections.ts';
import { counted, wholeNumber } from '../../support/wording.ts';
import type { LoadedStudy } from './load.ts';

const MOST_SHOWN = 10;

/** Says each of the scenario's warnings once, with the number of points that it is about. */
export function pointWarnings(points: readonly { readonly warnings: readonly string[] }[]): string[] {
  const groups = [
    ...countBy(
      points.flatMap(({ warnings }) => warnings),
      String,
    ),
  ];
  const shown = groups
    .slice(0, MOST_SHOWN)
    .map(([message, count]) =>
      count >= points.length ? message : `At ${wholeNumber(count)} of ${counted(points.length, 'point')}: ${message}`,
    );
  return groups.length > MOST_SHOWN
    ? [...shown, `The run's log has ${counted(groups.length - MOST_SHOWN, 'more warning')}.`]
    : shown;
}

/** What `run` and `check` tell the user about a study that they accept. */
export function warningsOf({ remarks, inputWarnings, points }: LoadedStudy): string[] {
  return [...remarks, ...inputWarnings, ...pointWarnings(points)].map((warning) => `Warning: ${warning}`);
}
