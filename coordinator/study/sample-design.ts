/** The values of one parameter in a space-filling design. They depend on neither the seed nor the other parameters. */

import { seededStreams } from '../../scenarios/kernel/stream-source.ts';
import { decadeOf } from '../../support/wording.ts';
import { interpolate } from './range.ts';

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

/**
 * Sobol's sequence in Gray-code order, with Joe and Kuo's (2008) direction numbers, the set new-joe-kuo-6.
 * For dimensions 2 and up: the inner coefficients of a primitive polynomial as bits, then its initial numbers.
 */
const POLYNOMIALS: readonly (readonly number[])[] = [
  [0, 1],
  [1, 1, 3],
  [1, 1, 3, 1],
  [2, 1, 1, 1],
  [1, 1, 1, 3, 3],
  [4, 1, 3, 5, 13],
  [2, 1, 1, 5, 5, 17],
  [4, 1, 1, 5, 5, 5],
  [7, 1, 1, 7, 11, 19],
  [11, 1, 1, 5, 1, 1],
  [13, 1, 1, 1, 3, 11],
  [14, 1, 3, 5, 5, 31],
  [1, 1, 3, 3, 9, 7, 49],
  [13, 1, 1, 1, 15, 21, 21],
  [16, 1, 3, 1, 13, 27, 49],
  [19, 1, 1, 1, 15, 7, 5],
  [22, 1, 3, 1, 15, 13, 25],
  [25, 1, 1, 5, 5, 19, 61],
  [1, 1, 3, 7, 11, 23, 15, 103],
  [4, 1, 3, 7, 13, 13, 15, 69],
  [7, 1, 1, 3, 13, 7, 35, 63],
  [8, 1, 3, 5, 9, 1, 25, 53],
  [14, 1, 3, 1, 13, 9, 35, 107],
  [19, 1, 3, 1, 5, 27, 61, 31],
  [21, 1, 1, 5, 11, 19, 41, 61],
  [28, 1, 3, 5, 3, 3, 13, 69],
  [31, 1, 1, 7, 13, 1, 19, 1],
  [32, 1, 3, 7, 5, 13, 19, 59],
  [37, 1, 1, 3, 9, 25, 29, 41],
  [41, 1, 3, 5, 13, 23, 1, 55],
  [42, 1, 3, 7, 3, 13, 59, 17],
];

export const SOBOL_DIMENSIONS = POLYNOMIALS.length + 1;
const BITS = 30;
/** A coordinate is a whole number below this. */
const SOBOL_SCALE = 1 << BITS;

function directionsOf(dimension: number): number[] {
  if (dimension === 0) return Array.from({ length: BITS }, (_, bit) => 1 << (BITS - 1 - bit));
  const [coefficients, ...initial] = POLYNOMIALS[dimension - 1];
  const degree = initial.length;
  const directions = initial.map((number, bit) => number << (BITS - 1 - bit));
  for (let bit = degree; bit < BITS; bit++) {
    let direction = directions[bit - degree] ^ (directions[bit - degree] >> degree);
    for (let back = 1; back < degree; back++) {
      if ((coefficients >> (degree - 1 - back)) & 1) direction ^= directions[bit - back];
    }
    directions.push(direction);
  }
  return directions;
}

/** One coordinate, numbered from 0, of the first `count` points. */
export function sobolCoordinates(dimension: number, count: number): number[] {
  const directions = directionsOf(dimension);
  const coordinates = [0];
  for (let index = 1; index < count; index++) {
    coordinates.push(coordinates[index - 1] ^ directions[31 - Math.clz32(index & -index)]);
  }
  return coordinates;
}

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

/** A whole number k takes the interval from k to k + 1, so that the two ends are as likely as their neighbours. */
export function valueAt(share: number, { from, to, logarithmic, whole }: SampledRange): number {
  const end = whole ? to + 1 : to;
  const value = interpolate(from, end, share, logarithmic);
  const sharedDigits = Math.max(0, decadeOf(value) - decadeOf(end - from));
  const rounded = whole ? Math.floor(value) : Number(value.toPrecision(Math.min(17, DIGITS + sharedDigits)));
  return Math.min(to, Math.max(from, rounded)) + 0;
}
