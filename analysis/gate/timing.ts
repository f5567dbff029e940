/** Judges the CPU time of a replication. A machine's noise is common to its shards, so the threshold must allow for it. */

import { sumSimple } from 'simple-statistics';
import { normalCritical } from '../statistics/critical-values.ts';
import type { Timing } from './compared-run.ts';
import type { Finding } from './row.ts';
import { CONFIDENCE } from './threshold.ts';

/** A point is judged by itself only with this much CPU time. Less is mostly compiling and warming up. */
export const MIN_POINT_MS = 2000;
/** A loss of less than this in all is within what warming up varies by. */
const MIN_MS_LOST = 250;

export interface Cost {
  readonly count: number;
  readonly totalMs: number;
  /** For one replication, with the variance of that figure. */
  readonly ms: number;
  readonly variance: number;
}

/** A ratio estimate over shards of unequal sizes. */
export function costOf(timings: readonly Timing[]): Cost {
  const count = sumSimple(timings.map((each) => each.count));
  const totalMs = sumSimple(timings.map(({ cpuMs }) => cpuMs));
  const ms = totalMs / count;
  const squares = sumSimple(timings.map((each) => (each.cpuMs - ms * each.count) * (each.cpuMs - ms * each.count)));
  const shards = timings.length;
  return { count, totalMs, ms, variance: shards > 1 ? (squares * shards) / (shards - 1) / (count * count) : 0 };
}

/** Weighs the points alike in both runs, so that a run with more replications of an expensive point is not slower. */
export function pooled(pairs: readonly (readonly [Cost, Cost])[]): [Cost, Cost] {
  const weights = pairs.map(([old, fresh]) => Math.min(old.count, fresh.count));
  const count = sumSimple(weights);
  const side = (at: number): Cost => {
    const totalMs = sumSimple(pairs.map((pair, point) => weights[point] * pair[at].ms));
    const variance = sumSimple(pairs.map((pair, point) => weights[point] * weights[point] * pair[at].variance));
    return { count, totalMs, ms: totalMs / count, variance: variance / (count * count) };
  };
  return [side(0), side(1)];
}

export function testTiming([old, fresh]: readonly [Cost, Cost], relative: number, sameHardware: boolean): Finding {
  const n = Math.min(old.count, fresh.count);
  const [baseline, candidate] = [old.ms, fresh.ms];
  const difference = candidate - baseline;
  const reach = normalCritical(CONFIDENCE) * Math.sqrt(old.variance + fresh.variance);
  const threshold = Math.max(relative * baseline, MIN_MS_LOST / n);
  const [low, high] = [difference - reach, difference + reach];
  const numbers = { test: 'shards', n, baseline, candidate, difference, low, high, threshold } as const;
  if (difference <= threshold)
    return { verdict: sameHardware && -difference > Math.max(threshold, reach) ? 'improved' : 'unchanged', ...numbers };
  if (!sameHardware) return { verdict: 'inconclusive', reason: 'it is slower, but on other hardware', ...numbers };
  return difference > reach
    ? { verdict: 'regressed', ...numbers }
    : { verdict: 'inconclusive', reason: 'it is slower, but its shards vary as much', ...numbers };
}
