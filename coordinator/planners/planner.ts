/**
 * A planner maps a study and its stored results to all the replications that the study wants, given those results. It
 * is pure: the loop asks it again as results come, and the tables hold just what it wants in the end.
 */
import type { Need } from '../../analysis/results/needs.ts';
import type { Declared, Sample, StudyDescription } from '../../analysis/results/study-description.ts';
import { SECOND_START } from '../../workers/shard.ts';
import type { Span } from '../store/range-set.ts';

export interface PlanPoint extends Declared {
  readonly key: string;
}

/** A search confirms its choice on fresh replications, numbered from here. */
export const FIRST_CONFIRMING = 2 ** 30;

/** Replications from 0, or from where a search's confirmation or the second start begins. */
export interface Demand<Point> extends Span {
  readonly point: Point;
}

/** Demands of one name differ only in how far they reach. */
export const runName = (key: string, from: number): string => (from === 0 ? key : `${key} ${from}`);

/** The replications from the second start that go with a point's `count`. They pair with those from number 0. */
export const probeSpan = (count: number): Span => ({ from: SECOND_START, count: Math.min(5, count) });

/** What the points of the tables need from the second start. */
export function probesOf<Point extends PlanPoint>(
  demands: readonly Demand<Point>[],
  { secondStart }: Pick<StudyDescription, 'secondStart'>,
): Demand<Point>[] {
  if (secondStart === undefined) return [];
  return demands.filter(({ point }) => !point.unstable).map(({ point, count }) => ({ point, ...probeSpan(count) }));
}

/** A point that gets more than the `usual` count, because of its own disturbances or heavy tails. */
export interface Rise<Point> {
  readonly point: Point;
  readonly usual: number;
  readonly need: Need;
}

export interface Plan<Point> {
  readonly demands: readonly Demand<Point>[];
  /** Replications from the second start. They must run too, but are in no table. */
  readonly probes?: readonly Demand<Point>[];
  readonly rises?: readonly Rise<Point>[];
  /** What one of the demands will probably grow to. Threads that would be idle may run ahead into it. */
  readonly forecast?: Demand<Point>;
}

export interface Planner<Point, Outcome extends Plan<Point> = Plan<Point>> {
  /** Parts of the study whose plans do not depend on each other's results. */
  readonly tracks: number;
  /** Whether a plan depends on results at all. */
  readonly adaptive: boolean;
  plan(track: number): Outcome;
}

/** All that a planner wants as the results stand, but for its probes. */
export const demandsOf = <Point>(planner: Planner<Point>): Demand<Point>[] =>
  Array.from({ length: planner.tracks }, (_, track) => planner.plan(track).demands).flat();

/** The stored results. */
export interface Evidence {
  /** Whether every replication of a span has a row, with values or with an error. */
  holds(key: string, span: Span): boolean;
  sample(key: string, span: Span): Sample;
  /** The greatest tail weight in a span. Undefined until every replication of it has succeeded. */
  tailWeight(key: string, span: Span): number | undefined;
}

export function fixedPlanner<Point extends PlanPoint>(
  points: readonly Point[],
  count: number,
  settings: Pick<StudyDescription, 'secondStart'> = {},
): Planner<Point> {
  return {
    tracks: 1,
    adaptive: false,
    plan() {
      const demands = points.map((point) => ({ point, from: 0, count }));
      return { demands, probes: probesOf(demands, settings) };
    },
  };
}
