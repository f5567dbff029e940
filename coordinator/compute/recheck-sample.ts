/** Chooses the few stored replications that are run again before a user's model is answered from the log. */

import { spread } from '../../support/collections.ts';
import type { Slice } from '../../workers/shard.ts';
import { totalOf } from '../dispatch/ledger.ts';
import type { LogIndex, StoredSlice } from '../store/log-index.ts';

/** However expensive the model is, one replication may happen to be unmoved by a change. */
const MIN_REPLICATIONS = 3;
/** A cheap model gets more, up to all three of these limits. */
const MAX = { replications: 64, share: 0.1, ms: 1000 };
const MAX_POINTS = 16;
const MAX_COMMANDS = 4;

/** Some stored replications of a point, with the milliseconds that each took. */
export interface Stored extends Slice {
  readonly msEach: number;
  /** The number of the command that computed them. */
  readonly command: number;
}

/** The unbroken runs of successes in a stored slice, as far as the study wants them. */
function successesIn(wanted: Slice, slice: StoredSlice, index: LogIndex): Stored[] {
  const { point } = wanted;
  const start = Math.max(wanted.from, slice.from);
  const end = Math.min(wanted.from + wanted.count, slice.from + slice.count);
  const gaps = [...index.lacking(point.key, { from: start, count: end - start }), { from: end, count: 0 }];
  const command = index.starts.findLastIndex(({ offset }) => offset < slice.offset);
  return gaps.flatMap((gap, at) => {
    const from = at === 0 ? start : gaps[at - 1].from + gaps[at - 1].count;
    return from < gap.from ? { point, from, count: gap.from - from, msEach: slice.cpuMs / slice.count, command } : [];
  });
}

function keepLongest<Name>(longest: Map<Name, Stored>, name: Name, run: Stored): void {
  if (run.count >= (longest.get(name)?.count ?? 0)) longest.set(name, run);
}

/**
 * Takes some from each earlier command, since the surroundings may have differed between those, some from each policy
 * of the user's, and then some from other points. Empty if the log has nothing that the study wants.
 */
export function recheckSample(wanted: readonly Slice[], policies: readonly string[], index: LogIndex): Stored[] {
  const byCommand = new Map<number, Stored>();
  const byPolicy = new Map<string, Stored>();
  const byPoint = new Map<string, Stored>();
  const early: Stored[] = [];
  let stored = 0;
  for (const demand of wanted) {
    const { key, inputs } = demand.point;
    const ownPolicies = Object.values(inputs).filter((hash) => policies.includes(hash));
    for (const number of index.sliceNumbersOf(key, demand)) {
      const runs = successesIn(demand, index.slice(number), index);
      stored += totalOf(runs);
      for (const run of runs) {
        keepLongest(byCommand, run.command, run);
        keepLongest(byPoint, key, run);
        for (const policy of ownPolicies) keepLongest(byPolicy, policy, run);
        if (early.length < MIN_REPLICATIONS) early.push(run);
      }
    }
  }
  const required = new Set([...spread([...byCommand.values()], MAX_COMMANDS), ...byPolicy.values()]);
  const quota = Math.max(MIN_REPLICATIONS, Math.min(MAX.replications, Math.floor(MAX.share * stored)));
  const chosen = [...required];
  for (const run of new Set([...spread([...byPoint.values()], MAX_POINTS), ...early])) {
    const ms = chosen.reduce((sum, { msEach }) => sum + msEach, run.msEach);
    const fits = chosen.length < MIN_REPLICATIONS || (chosen.length < quota && ms <= MAX.ms);
    if (fits && !required.has(run)) chosen.push(run);
  }
  return chosen.map((run) => {
    const affordable = Math.floor(Math.min(quota, MAX.ms / run.msEach) / chosen.length);
    return { ...run, count: Math.max(1, Math.min(run.count, affordable)) };
  });
}
