import type { Sample } from '../analysis/outline.ts';
import type { Study } from './study/study.ts';

/** Asks for replications 0 to `count` - 1 of a point. */
export interface Demand<Point> {
  readonly point: Point;
  readonly count: number;
}

/**
 * Maps a study's points and its stored results to all the replications that the study wants, given those results.
 * It is pure: the loop calls it until nothing that it wants is missing, and the tables hold just what it then wants.
 */
export type Planner = <Point extends { readonly key: string }>(
  points: readonly Point[],
  read: (key: string, count: number) => Sample,
) => Demand<Point>[];

export function plannerOf({ replications }: Pick<Study, 'replications'>): Planner {
  return (points) => points.map((point) => ({ point, count: replications }));
}
