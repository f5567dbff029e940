import { SHARD_MS } from './backlog.ts';

/** Timed from the first result, so that waiting for threads or workers to start does not count. */
export class Pace {
  private first?: { at: number; done: number };

  remainingSeconds(now: number, done: number, total: number): number | undefined {
    if (done > 0) this.first ??= { at: now, done };
    if (this.first === undefined || now - this.first.at < 2 * SHARD_MS || done === this.first.done) return undefined;
    return ((total - done) * (now - this.first.at)) / (done - this.first.done) / 1000;
  }
}
