/**
 * The share of the variance of y that x explains by itself, in whatever shape: the first-order sensitivity index,
 * estimated from scattered points by Pearson's correlation ratio over slices of x.
 */
import { normalCritical } from './critical-values.ts';

export interface Share {
  /** From 0 to 1. */
  readonly share: number;
  readonly standardError: number;
  /** An x with no effect gets a larger share than this with a chance of about 1 - confidence. */
  readonly noiseFloor: number;
}

interface Slices {
  readonly count: number;
  /** The slice of each point. */
  readonly of: Int32Array;
}

const MAX_SLICES = 32;

/** About √n slices of equal size. Equal values of x stay together. */
export function slicesOf(x: readonly number[]): Slices {
  const order = [...x.keys()].sort((a, b) => x[a] - x[b] || a - b);
  const wanted = Math.min(MAX_SLICES, Math.round(Math.sqrt(x.length)));
  const of = new Int32Array(x.length);
  let [count, current] = [0, -1];
  for (const [rank, at] of order.entries()) {
    const due = Math.floor((rank * wanted) / x.length);
    if (due > current && (rank === 0 || x[at] !== x[order[rank - 1]])) [count, current] = [count + 1, due];
    of[at] = count - 1;
  }
  return { count, of };
}

const squares = (values: readonly number[]): number => values.reduce((sum, value) => sum + value * value, 0);

/** Each value less the mean of its slice. */
function withinSlices({ count, of }: Slices, values: readonly number[]): number[] {
  const [sums, sizes] = [new Float64Array(count), new Float64Array(count)];
  for (const [at, value] of values.entries()) {
    sums[of[at]] += value;
    sizes[of[at]]++;
  }
  return values.map((value, at) => value - sums[of[at]] / sizes[of[at]]);
}

/** Wilson and Hilferty's approximation of a chi-squared quantile. */
function chiSquaredQuantile(probability: number, degrees: number): number {
  const variance = 2 / (9 * degrees);
  const root = 1 - variance + normalCritical(2 * probability - 1) * Math.sqrt(variance);
  return degrees * root * root * root;
}

/**
 * `deviations` are the values of y less their mean, and not all 0. The raw ratio η² is (slices - 1) / (n - 1) by chance
 * alone, which Kelley's adjustment removes. With no effect, (n - 1)·η² is close to chi-squared. The standard error is
 * the delta method's for independent points.
 */
export function correlationRatio(slices: Slices, deviations: readonly number[], confidence: number): Share {
  const [n, count] = [deviations.length, slices.count];
  if (count < 2) return { share: 0, standardError: 0, noiseFloor: 1 };
  const residuals = withinSlices(slices, deviations);
  const total = squares(deviations);
  const unexplained = squares(residuals) / total;
  const inflation = (n - 1) / (n - count);
  const leverage = deviations.map(
    (deviation, at) => (unexplained * deviation * deviation - residuals[at] * residuals[at]) / total,
  );
  return {
    share: Math.max(0, 1 - unexplained * inflation),
    standardError: inflation * Math.sqrt(squares(leverage)),
    noiseFloor: 1 - (1 - chiSquaredQuantile(confidence, count - 1) / (n - 1)) * inflation,
  };
}

/**
 * The share that is left to x once the effects of `others` are taken out of y. In a design that keeps them apart, that
 * is all of it. A short Sobol design ties some pairs of parameters together, and one then borrows the other's effect.
 */
export function shareApart(slices: Slices, others: readonly Slices[], deviations: readonly number[]): number {
  const n = deviations.length;
  const rest = others.reduce((values, other) => withinSlices(other, values), deviations);
  const explained = (squares(rest) - squares(withinSlices(slices, rest))) / squares(deviations);
  return 1 - ((1 - explained) * (n - 1)) / (n - slices.count);
}
