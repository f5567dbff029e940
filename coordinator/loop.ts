/** The one loop that drives every study. It is handed its planner, executor, log and clock. */
import type { PointInputs, Shard, ShardResult, Slice } from '../workers/shard.ts';
import { Backlog, SHARD_MS } from './backlog.ts';
import type { Collected, Executor } from './executors/executor.ts';
import type { Demand } from './planner.ts';
import { RangeSet, type Span } from './store/range-set.ts';

export interface ResultLog {
  /** The parts of a span that have no successful result. */
  lacking(key: string, span: Span): Span[];
  /** Resolves once the results are durable. */
  appendResults(results: readonly ShardResult[]): Promise<void>;
}

/** Counts the replications of this command alone, not those stored before it. */
export interface Progress {
  readonly done: number;
  readonly failed: number;
  readonly total: number;
  readonly remainingSeconds?: number;
}

export interface LoopSetting {
  readonly plan: () => readonly Demand<PointInputs>[];
  readonly code: string;
  readonly seed: number;
  readonly executor: Executor;
  readonly log: ResultLog;
  /** In milliseconds. */
  readonly clock: () => number;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

/** Each thread has one shard running and one waiting. */
const SHARDS_PER_THREAD = 2;

/** What the demands ask for and the log lacks. Points with the same key share their results. */
export function missingSlices(demands: readonly Demand<PointInputs>[], log: Pick<ResultLog, 'lacking'>): Slice[] {
  const asked = new Map<string, number>();
  return demands.flatMap(({ point, count }) => {
    const from = asked.get(point.key) ?? 0;
    if (from >= count) return [];
    asked.set(point.key, count);
    return log.lacking(point.key, { from, count: count - from }).map((span) => ({ point, ...span }));
  });
}

function answers(shard: Shard, { slices }: ShardResult): boolean {
  return slices.every(({ key, from, count }, at) => {
    const asked: Slice | undefined = shard.slices[at];
    return asked?.point.key === key && asked.from === from && count > 0 && count <= asked.count;
  });
}

/** What a shard asked for and its result, if it has one, did not bring. */
function leftOver(shard: Shard, result?: ShardResult): Slice[] {
  return shard.slices.flatMap(({ point, from, count }, at) => {
    const done = result?.slices[at]?.count ?? 0;
    return done < count ? [{ point, from: from + done, count: count - done }] : [];
  });
}

class Dealer {
  private readonly setting: LoopSetting;
  private readonly backlog = new Backlog();
  private readonly inFlight = new Map<number, Shard>();
  /** A replication that failed is not tried again until the next command. */
  private readonly failures = new Map<string, RangeSet>();
  private shardCount = 0;
  private progress = { done: 0, failed: 0, total: 0 };
  private firstResult?: { at: number; done: number };

  constructor(setting: LoopSetting) {
    this.setting = setting;
  }

  async run(): Promise<Progress> {
    const { executor, log, signal } = this.setting;
    while (this.backlog.size > 0 || this.inFlight.size > 0 || this.planMore()) {
      signal?.throwIfAborted();
      await this.deal();
      const results = this.settle(await executor.collect());
      // Dealing before the write keeps the threads busy while the disk syncs.
      await this.deal();
      await log.appendResults(results);
      this.report(results);
    }
    return this.progress;
  }

  private planMore(): boolean {
    const wanted = missingSlices(this.setting.plan(), this.setting.log).flatMap(
      (slice) =>
        this.failures
          .get(slice.point.key)
          ?.gaps(slice)
          .map((span) => ({ ...slice, ...span })) ?? slice,
    );
    this.backlog.add(wanted);
    this.progress.total += this.backlog.size;
    return wanted.length > 0;
  }

  private async deal(): Promise<void> {
    const { executor, code, seed } = this.setting;
    const shards: Shard[] = [];
    while (this.backlog.size > 0 && this.inFlight.size < SHARDS_PER_THREAD * executor.threads) {
      const shard = {
        id: this.shardCount++,
        code,
        seed,
        budgetMs: 2 * SHARD_MS,
        slices: this.backlog.take(executor.threads),
      };
      this.inFlight.set(shard.id, shard);
      shards.push(shard);
    }
    if (shards.length > 0) await executor.submit(shards);
  }

  /** Drops whatever was not asked for, which includes a second answer to a shard, and takes back unfinished work. */
  private settle({ results, lost }: Collected): ShardResult[] {
    const accepted = results.filter((result) => {
      const shard = this.inFlight.get(result.id);
      if (shard === undefined) return false;
      const fits = answers(shard, result);
      this.close(shard, fits ? result : undefined);
      return fits;
    });
    for (const shard of lost.flatMap((id) => this.inFlight.get(id) ?? [])) this.close(shard);
    return accepted;
  }

  private close(shard: Shard, result?: ShardResult): void {
    if (!this.inFlight.delete(shard.id)) return;
    this.backlog.add(leftOver(shard, result));
    this.backlog.measure(result?.slices ?? []);
  }

  private report(results: readonly ShardResult[]): void {
    const { progress } = this;
    for (const { key, count, errors } of results.flatMap(({ slices }) => slices)) {
      progress.done += count;
      progress.failed += errors.length;
      if (errors.length > 0 && !this.failures.has(key)) this.failures.set(key, new RangeSet());
      for (const [from] of errors) this.failures.get(key)?.add({ from, count: 1 });
    }
    // The rate is timed from the first result, so that waiting for threads or workers to start does not count.
    const now = this.setting.clock();
    if (progress.done > 0) this.firstResult ??= { at: now, done: progress.done };
    const { at = now, done = 0 } = this.firstResult ?? {};
    const timed = now - at >= 2 * SHARD_MS && progress.done > done;
    const remainingSeconds = timed
      ? ((progress.total - progress.done) * (now - at)) / (progress.done - done) / 1000
      : undefined;
    this.setting.onProgress?.({ ...progress, remainingSeconds });
  }
}

/** Runs until the log holds all that the planner wants. Throws the signal's reason if it is aborted. */
export function drive(setting: LoopSetting): Promise<Progress> {
  return new Dealer(setting).run();
}
