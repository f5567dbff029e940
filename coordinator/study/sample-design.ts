/** The values of one parameter in a space-filling design. They depend on neither the seed nor the other parameters. */

import { exp, ln } from '../../scenarios/kernel/math.ts';
import { seededStreams } from '../../scenarios/kernel/stream-source.ts';
import { decadeOf } from '../../support/wording.ts';
import { SOBOL_SCALE, sobolCoordinates } from './sobol.ts';

export const METHODS = ['lhs', 'sobol'] as const;

/** `from` is below `to`. */
export interface SampledRange {
  readonly from: number;
  readonly to: number;
  readonly logarithmic: boolean;
  readonly whole: boolean;
}

/** Values keep this many digits of their range's width, which is short to read and far finer than any design. */
const DIGITS = 7;

/** A coordinate of each of `count` points, from 0 to below 1. */
export function sharesOf(method: (typeof METHODS)[number], dimension: number, count: number): number[] {
  const stream = seededStreams(0)(0)(method, dimension);
  if (method === 'lhs') {
    const strata = stream.shuffle(Array.from({ length: count }, (_, stratum) => stratum));
    return strata.map((stratum) => (stratum + stream.uniform()) / count);
  }
  // A digital shift keeps the sequence's balance, and moves its first points off the corner and the diagonal.
  const shift = stream.integer(SOBOL_SCALE);
  return sobolCoordinates(dimension, count).map((coordinate) => ((coordinate ^ shift) + 0.5) / SOBOL_SCALE);
}

/** The whole number k owns the stretch from k to k + 1, so that the two ends are as likely as their neighbours. */
export function valueAt(share: number, { from, to, logarithmic, whole }: SampledRange): number {
  const end = whole ? to + 1 : to;
  const value = logarithmic ? exp(ln(from) + share * (ln(end) - ln(from))) : from + share * (end - from);
  const sharedDigits = Math.max(0, decadeOf(value) - decadeOf(end - from));
  const rounded = whole ? Math.floor(value) : Number(value.toPrecision(Math.min(17, DIGITS + sharedDigits)));
  return Math.min(to, Math.max(from, rounded)) + 0;
}
