/** Where a metric has moved, in a series of runs on different random numbers. */
import { median, sumSimple } from 'simple-statistics';
import { amountOf, CONFIDENCE, type Threshold } from '../gate/threshold.ts';
import { levelOfEach, studentCritical } from '../statistics/critical-values.ts';
import { rootSumOfSquares, unitOfLargest } from '../statistics/scaling.ts';

/** One run's estimate. */
export interface Observation {
  /** The run's place in the history. */
  readonly run: number;
  readonly n: number;
  readonly mean: number;
  readonly sd: number;
}

export interface ChangePoint {
  /** The first run at the new level, and the first at the old one. */
  readonly run: number;
  readonly since: number;
  readonly before: number;
  readonly after: number;
}

/** The median of |a - b| for two standard normal values, which is √2 × 0.6745. */
const MEDIAN_STEP = 0.9539;

function averageOf(values: readonly number[]): number {
  const unit = unitOfLargest(values);
  return (sumSimple(values.map((value) => value / unit)) / values.length) * unit;
}

/** The standard error that goes with the median variance. */
function rootOfMedianSquare(errors: readonly number[]): number {
  const sorted = errors.toSorted((a, b) => a - b);
  return rootSumOfSquares([sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]]) / Math.SQRT2;
}

/**
 * Binary segmentation (Scott and Knott 1974), which splits the series where the means of the two parts differ most
 * surely, and then each part. It holds its error rate over `tests` series. A timing also varies from night to night, by
 * more than its replications show; with `noisy`, that is estimated from the steps between neighbours.
 */
export function segment(
  series: readonly Observation[],
  threshold: Threshold,
  tests: number,
  noisy: boolean,
): ChangePoint[] {
  // A run that repeats the one before it is no new evidence.
  const distinct = series.filter(({ mean, sd }, at) => mean !== series[at - 1]?.mean || sd !== series[at - 1].sd);
  if (distinct.length < 2) return [];
  const errors = distinct.map(({ sd, n }) => sd / Math.sqrt(n));
  const nightly =
    noisy && distinct.length > 3
      ? median(distinct.slice(1).map(({ mean }, at) => Math.abs(mean - distinct[at].mean))) / MEDIAN_STEP
      : 0;
  // A skewed sample with a low mean also has too low a spread, so none counts as surer than the typical one.
  const floor = Math.max(rootOfMedianSquare(errors), nightly);
  const partOf = (from: number, to: number): { mean: number; error: number; degrees: number } => ({
    mean: averageOf(distinct.slice(from, to).map(({ mean }) => mean)),
    error: rootSumOfSquares(errors.slice(from, to).map((error) => Math.max(error, floor))) / (to - from),
    degrees: sumSimple(distinct.slice(from, to).map(({ n }) => n - 1)),
  });

  function splits(from: number, to: number): number[] {
    let best = { at: -1, score: 0, degrees: 0 };
    for (let at = from + 1; at < to; at++) {
      const [left, right] = [partOf(from, at), partOf(at, to)];
      const change = Math.abs(right.mean - left.mean);
      const score = change > amountOf(threshold, left.mean) ? change / rootSumOfSquares([left.error, right.error]) : 0;
      if (score > best.score) best = { at, score, degrees: Math.min(left.degrees, right.degrees) };
    }
    const degrees = Math.max(1, nightly > 0 ? Math.min(best.degrees, distinct.length - 1) : best.degrees);
    if (best.at < 0 || best.score <= studentCritical(levelOfEach(CONFIDENCE, tests), degrees)) return [];
    return [...splits(from, best.at), best.at, ...splits(best.at, to)];
  }

  const edges = [0, ...splits(0, distinct.length), distinct.length];
  return edges.slice(1, -1).map((at, before) => ({
    run: distinct[at].run,
    since: distinct[edges[before]].run,
    before: partOf(edges[before], at).mean,
    after: partOf(at, edges[before + 2]).mean,
  }));
}
