/** The end of a search: the order of its finalists, and the searched parameters that made no difference. */

import type { EstimatorSettings } from '../../../analysis/results/summary.ts';
import { groupBy } from '../../../support/collections.ts';
import { confirmedScore } from './confirm.ts';
import type { Choice } from './designs.ts';
import type { Design, Measurement } from './evaluator.ts';
import { byScore, type Scorer } from './score.ts';
import type { Optimize } from './section.ts';

/** A design, and what it gave on some replications. */
interface Trial {
  readonly choice: Choice;
  readonly measured: Measurement;
}

/** Names the designs that differ from this one along the axis alone. */
const lineOf = (choice: Choice, axis: number): string => choice.toSpliced(axis, 1).join();

/**
 * An axis changed nothing if all the designs that differ along it alone gave the very same replications, in the search
 * and in the confirmation. The race treats such designs alike, so they have had the same replications.
 */
function idleAxes(searched: readonly Trial[], confirmed: readonly Trial[], { over }: Optimize): number[] {
  return [...over.keys()].filter((axis) => {
    const lines = [searched, confirmed]
      .flatMap((trials) => [...groupBy(trials, ({ choice }) => lineOf(choice, axis)).values()])
      .filter((line) => line.length > 1);
    const alike = (line: readonly Trial[]): boolean =>
      line.every(({ measured }) => measured.columns.fingerprint === line[0].measured.columns.fingerprint);
    // Designs that all failed alike show nothing, but one that fails where another does not is a difference.
    return lines.some(([{ measured }]) => measured.columns.failure === undefined) && lines.every(alike);
  });
}

/** A random search may have compared an axis's values only where they do not matter, and not at the design it chose. */
function triedAllAlong(
  axis: number,
  chosen: Choice,
  tried: readonly { choice: Choice }[],
  { over }: Optimize,
): boolean {
  const line = tried.filter(({ choice }) => lineOf(choice, axis) === lineOf(chosen, axis));
  return line.length === over[axis].values.length;
}

export interface Conclusion<Point> {
  /** The one to report comes first. Until the race is over, a design that the scenario accepts stands in for them. */
  readonly finalists: readonly { readonly choice: Choice; readonly point: Point }[];
  /** Null until the confirmation has run. */
  readonly feasible: boolean | null;
  /** The axes of `over` that changed no result, although every value was tried at the design to report. */
  readonly idle: readonly number[];
  /** The others that changed no result. */
  readonly seeminglyIdle: readonly number[];
}

export const unconfirmed = <Point>(finalists: Conclusion<Point>['finalists']): Conclusion<Point> => ({
  finalists,
  feasible: null,
  idle: [],
  seeminglyIdle: [],
});

/** `measurements` are those of the finalists on the confirmation's replications. */
export function conclude<Point>(
  designs: readonly Design<Point>[],
  finalists: Conclusion<Point>['finalists'],
  measurements: readonly Measurement[],
  { optimize, scorer, settings }: { optimize: Optimize; scorer: Scorer; settings: EstimatorSettings },
): Conclusion<Point> {
  const scores = measurements.map((measured) => confirmedScore(measured, scorer, settings));
  const ranking = [...scores.keys()].sort((a, b) => byScore(scores[a], scores[b]));
  const unchanging = idleAxes(
    designs.map(({ choice, latest }) => ({ choice, measured: latest })),
    finalists.map(({ choice }, at) => ({ choice, measured: measurements[at] })),
    optimize,
  );
  const idle = unchanging.filter((axis) => triedAllAlong(axis, finalists[ranking[0]].choice, designs, optimize));
  return {
    finalists: ranking.map((at) => finalists[at]),
    feasible: scores[ranking[0]].violation === 0,
    idle,
    seeminglyIdle: unchanging.filter((axis) => !idle.includes(axis)),
  };
}
