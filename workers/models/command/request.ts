/** What an external command is sent for each replication: its parameters and a seed. */

import { seededStreams } from '../../../scenarios/kernel/stream-source.ts';
import { FIRST_CONFIRMING } from '../../shard.ts';

/** Names a parameter, or a part of one that is a map or a list: ['weights', '0']. */
export const placeOf = (keys: readonly string[]): string => JSON.stringify(keys);

/** JavaScript has one kind of number, but most languages tell 1 from 1.0. This writes one that all read as real. */
const realText = (value: number): string => String(value).replace(/^-?\d+$/, '$&.0');

/** As JSON, with a decimal point in the whole numbers at the places in `reals`. */
export function paramsJson(value: unknown, reals: ReadonlySet<string>, keys: readonly string[] = []): string {
  if (typeof value === 'number' && reals.has(placeOf(keys))) return realText(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const parts = Object.entries(value).map(([key, part]) => [key, paramsJson(part, reals, [...keys, key])]);
  return Array.isArray(value)
    ? `[${parts.map(([, json]) => json).join()}]`
    : `{${parts.map(([key, json]) => `${JSON.stringify(key)}:${json}`).join()}}`;
}

const SEED_BITS = 31;
const ROUNDS = 4;

/** A permutation of the numbers below 2^bits. Each step can be undone: an exclusive or, an odd multiplier, a shift. */
function permutation(seed: number, bits: number): (number: number) => number {
  const stream = seededStreams(seed)(0)('command seeds');
  const keys = Array.from({ length: ROUNDS }, () => stream.integer(2 ** SEED_BITS));
  const mask = 2 ** bits - 1;
  const shift = Math.max(1, bits >> 1);
  return (start) =>
    keys.reduce((number, key) => {
      const mixed = Math.imul(number ^ key, 0x2c1b_3c6d) & mask;
      return mixed ^ (mixed >>> shift);
    }, start);
}

/**
 * The seed that a command is given for each replication, chosen by the study's seed so that no two share one. They are
 * below 2^31, and with `maxSeed` they run from 1 to that, since many programs take 0 to mean the clock.
 */
export function commandSeeds(seed: number, maxSeed?: number): (replication: number) => number {
  if (maxSeed === undefined) return permutation(seed, SEED_BITS);
  const count = Math.min(maxSeed, 2 ** SEED_BITS - 1);
  const permute = permutation(seed, 32 - Math.clz32(count));
  return (replication) => {
    let number = replication < FIRST_CONFIRMING ? replication : count - 1 - (replication - FIRST_CONFIRMING);
    if (number < 0 || number >= count) throw new Error(`a maxSeed of ${maxSeed} leaves no seed for this replication`);
    // Cycle walking (Black and Rogaway, 2002): repeating a permutation until it lands in a range permutes that range.
    do number = permute(number);
    while (number >= count);
    return number + 1;
  };
}
