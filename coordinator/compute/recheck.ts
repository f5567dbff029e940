/** Asks whether a user's model, as it is now, still gives the rows that the log holds. */
import { counted } from '../../support/wording.ts';
import type { Executor } from '../../workers/executor.ts';
import type { Shard, ShardResult, Slice } from '../../workers/shard.ts';
import { SHARD_MS } from '../dispatch/backlog.ts';
import { answers } from '../dispatch/flight.ts';
import { totalOf } from '../dispatch/ledger.ts';
import type { Model } from '../dispatch/loop.ts';
import { type Difference, firstMismatch } from '../dispatch/mismatch.ts';
import { changedRead } from '../dispatch/outside-reads.ts';
import type { LogIndex } from '../store/log-index.ts';
import { readSlices } from '../store/read-sample.ts';
import type { Stored } from './recheck-sample.ts';

/** Far above the numbers that the loop gives its shards. */
const FIRST_SHARD_ID = 2 ** 40;
/** A failure or a halt may be the machine's fault, so it counts as a change only when it has come this often. */
const TRIES = 2;
const WORTH_SAYING_MS = 3000;

/** Why stored rows no longer hold. */
export type Change = { readonly read: string } | Pick<Difference, 'key' | 'replication' | 'change'>;

/** Cheap replications share a shard, and expensive ones run side by side. */
function grouped(sample: readonly Stored[]): Slice[][] {
  const sliceOf = ({ point, from, count }: Stored): Slice => ({ point, from, count });
  const isCheap = ({ msEach }: Stored): boolean => msEach < SHARD_MS;
  const expensive = sample.filter((run) => !isCheap(run)).map((run) => [sliceOf(run)]);
  return [sample.filter(isCheap).map(sliceOf), ...expensive].filter((group) => group.length > 0);
}

export class Recheck {
  private readonly model: Model;
  private readonly index: LogIndex;
  private readonly say: (message: string) => void;
  private readonly signal?: AbortSignal;
  private nextId = FIRST_SHARD_ID;

  constructor(model: Model, index: LogIndex, say: (message: string) => void, signal?: AbortSignal) {
    this.model = model;
    this.index = index;
    this.say = say;
    this.signal = signal;
  }

  /** `reads` is what the model read for the stored rows. It is looked at where the model runs, which may be on a worker. */
  async run(
    executor: Executor,
    sample: readonly Stored[],
    reads: ReadonlyMap<string, string>,
  ): Promise<Change | undefined> {
    const { code, policies, seed, timeoutSeconds } = this.model;
    const common = { code, policies, seed, timeoutSeconds, budgetMs: 10_000, inspect: [...reads.keys()] };
    const waiting = grouped(sample).map((slices) => ({ slices, tries: 0 }));
    const running = new Map<number, { shard: Shard; tries: number }>();
    const total = totalOf(sample);
    if (sample.some(({ msEach }) => msEach > WORTH_SAYING_MS))
      this.say(`Running ${counted(total, 'replication')} again, to see that the stored results still hold.`);
    executor.advertise({ done: 0, failed: 0, total, finished: false, slow: [] });
    try {
      while (waiting.length + running.size > 0) {
        this.signal?.throwIfAborted();
        const shards = waiting.splice(0, Math.max(0, executor.threads - running.size)).map(({ slices, tries }) => {
          const shard = { ...common, id: this.nextId++, slices };
          running.set(shard.id, { shard, tries });
          return shard;
        });
        if (shards.length > 0) await executor.submit(shards);
        const { results, lost } = await executor.collect();
        for (const [id, result] of [
          ...results.map((each) => [each.id, each] as const),
          ...lost.map((id) => [id] as const),
        ]) {
          const task = running.get(id);
          if (task === undefined) continue;
          running.delete(id);
          const { shard, tries } = task;
          if (result === undefined || result.halt?.cause === 'unfit' || !answers(shard, result, this.model.metrics)) {
            waiting.push({ slices: shard.slices, tries });
            continue;
          }
          const isLastTry = tries + 1 >= TRIES;
          const change = this.changeIn(shard, result, reads, isLastTry);
          if (change !== undefined) return change;
          const troubled = result.halt !== undefined || result.slices.some(({ errors }) => errors.length > 0);
          if (troubled && !isLastTry && this.model.repeatable) waiting.push({ slices: shard.slices, tries: tries + 1 });
        }
      }
      return undefined;
    } finally {
      executor.withdraw([...running.keys()]);
    }
  }

  private changeIn(
    shard: Shard,
    result: ShardResult,
    reads: ReadonlyMap<string, string>,
    isLastTry: boolean,
  ): Change | undefined {
    const read = changedRead(reads, result);
    if (read !== undefined) return { read };
    if (!this.model.repeatable) return undefined;
    const { slices, machine, halt } = result;
    for (const slice of slices) {
      const stored = readSlices(this.index, slice.key, slice).map((record) => ({ slice: record }));
      const difference = firstMismatch(stored, { slice, machine }, isLastTry);
      if (difference !== undefined) return difference;
    }
    const [{ point, from }] = shard.slices;
    const at = halt?.at ?? { key: point.key, replication: from };
    // Where the log has no such row, the replication ran only to have the model's files and variables looked at.
    if (halt === undefined || !isLastTry || !this.index.covers(at.key, { from: at.replication, count: 1 }))
      return undefined;
    return { ...at, change: `succeeded, but now ${halt.reason.split('\n')[0]}` };
  }
}
