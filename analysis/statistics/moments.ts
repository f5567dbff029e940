/** Moments in passes over a series. Sums run in its order, so they do not depend on where its blocks end. */
import { unitOf } from './scaling.ts';
import type { Series } from './series.ts';

export interface Moments {
  readonly n: number;
  readonly mean: number;
  /** With the divisor n - 1; 0 for a single value. */
  readonly sd: number;
  /** The unbiased third central moment over sd cubed; 0 where it is not defined. */
  readonly skewness: number;
}

/** Values that differ by less than this share of their size differ by rounding, which is no evidence of anything. */
export const ROUNDING = 1e-14;

/** Whether values differ by no more than rounding. */
export const hasNoSpread = ({ mean, sd }: Pick<Moments, 'mean' | 'sd'>): boolean => sd <= ROUNDING * Math.abs(mean);

interface Total {
  readonly n: number;
  readonly mean: number;
  /** A power of two near the size of the largest value. */
  readonly unit: number;
  /** The value that all have, if they are all the same. */
  readonly constant?: number;
}

/**
 * Neumaier's (1974) compensated sum: what each addition rounds away is summed apart. A sum that overflows is taken
 * again, of the values times a small `scale`.
 */
function totalOf(series: Series, scale = 1): Total {
  let n = 0;
  let sum = 0;
  let lost = 0;
  let first = 0;
  let largest = 0;
  let varies = false;
  for (let index = 0; index < series.blocks; index++) {
    const values = series.block(index);
    if (n === 0 && values.length > 0) first = values[0];
    n += values.length;
    for (let at = 0; at < values.length; at++) {
      const value = values[at] * scale;
      const next = sum + value;
      lost += Math.abs(sum) >= Math.abs(value) ? sum - next + value : value - next + sum;
      sum = next;
      if (values[at] !== first) varies = true;
      if (Math.abs(values[at]) > largest) largest = Math.abs(values[at]);
    }
  }
  const unit = unitOf(largest);
  if (!Number.isFinite(sum + lost) && scale === 1 && unit > 1) return totalOf(series, 1 / unit);
  return { n, mean: (sum + lost) / n / scale, unit, constant: varies ? undefined : first };
}

/** The sum of the squares or the cubes of (value - mean) / unit. It multiplies, since Math.pow is not portable. */
function sumOfPowers(series: Series, power: 2 | 3, mean: number, unit: number): number {
  let sum = 0;
  for (let index = 0; index < series.blocks; index++) {
    const values = series.block(index);
    for (let at = 0; at < values.length; at++) {
      const deviation = (values[at] - mean) / unit;
      sum += power === 2 ? deviation * deviation : deviation * deviation * deviation;
    }
  }
  return sum;
}

/** The series must not be empty. */
export function meanOf(series: Series): number {
  const { mean, constant } = totalOf(series);
  return constant ?? mean;
}

/** The series must not be empty. */
export function momentsOf(series: Series): Moments {
  const { n, mean, unit, constant } = totalOf(series);
  // Rounding would give n copies of 0.1 a mean that is not 0.1, and so a spread.
  if (constant !== undefined) return { n, mean: constant, sd: 0, skewness: 0 };
  const sd = unit * Math.sqrt(sumOfPowers(series, 2, mean, unit) / (n - 1));
  if (n < 3 || sd === 0) return { n, mean, sd, skewness: 0 };
  return { n, mean, sd, skewness: (n * sumOfPowers(series, 3, mean, sd)) / ((n - 1) * (n - 2)) };
}

/** Of x / unitX and y / unitY, with the divisor n - 1, for two series with blocks of the same lengths. */
export function covarianceOf(x: Series, y: Series, unitX = 1, unitY = 1): number {
  const { n, mean: meanX } = totalOf(x);
  const meanY = totalOf(y).mean;
  let products = 0;
  for (let index = 0; index < x.blocks; index++) {
    const left = x.block(index);
    const right = y.block(index);
    for (let at = 0; at < left.length; at++) products += ((left[at] - meanX) / unitX) * ((right[at] - meanY) / unitY);
  }
  return products / (n - 1);
}

/** Cochran's (1977) rule: the mean of a skewed sample is close enough to normal from n = 25 × skewness² on. */
export function replicationsForSkew({ skewness }: Pick<Moments, 'skewness'>): number {
  return Math.ceil(25 * skewness * skewness);
}
