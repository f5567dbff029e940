import { SHARD_MS } from './backlog.ts';

/** Counts the replications of this command alone, not those stored before it. */
export interface Progress {
  /** Includes those that failed. */
  readonly done: number;
  /** Includes those that were abandoned. */
  readonly failed: number;
  readonly total: number;
  /** True once, when there is nothing more to run. Until then the total may grow. */
  readonly finished: boolean;
  readonly remainingSeconds?: number;
  /** A sentence for each of the replications that have been running unusually long. */
  readonly slow: readonly string[];
}

/** Timed from the first result, so that waiting for threads or workers to start does not count. */
export class Pace {
  private first?: { at: number; done: number };

  remainingSeconds(now: number, done: number, total: number): number | undefined {
    if (done > 0) this.first ??= { at: now, done };
    if (this.first === undefined || now - this.first.at < 2 * SHARD_MS || done === this.first.done) return undefined;
    return ((total - done) * (now - this.first.at)) / (done - this.first.done) / 1000;
  }
}
