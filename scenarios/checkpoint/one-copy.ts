import type { FailureGaps } from './failures.ts';
import type { Tally } from './metrics.ts';
import type { Overheads } from './overheads.ts';

/**
 * Runs tasks that have a single copy. A failure discards the segment in hand, a half-written checkpoint included, and
 * costs a restart. The loop steps from failure to failure, so a checkpoint costs nothing to simulate.
 */
export class OneCopy {
  private readonly write: number;
  private readonly restart: number;
  private readonly gaps: FailureGaps;
  private readonly tally: Tally;

  constructor({ write, restart }: Overheads, gaps: FailureGaps, tally: Tally) {
    this.write = write;
    this.restart = restart;
    this.gaps = gaps;
    this.tally = tally;
  }

  /** Returns the time from the copy's start to its end, and counts its failures and checkpoints. */
  run(task: number, work: number, interval: number, marks: number): number {
    const { write, restart, gaps, tally } = this;
    let failure = gaps.first(task);
    let resumed = 0;
    let saved = 0;
    let end = work + marks * write;
    // The comparisons are strict because a failure at the very instant that something ends comes after it.
    while (failure < end) {
      saved = Math.min(marks, saved + Math.floor((failure - resumed) / (interval + write)));
      do {
        tally.failures++;
        resumed = failure + restart;
        failure += gaps.next();
      } while (failure < resumed);
      end = resumed + (work - saved * interval) + (marks - saved) * write;
    }
    tally.checkpoints += marks;
    return end;
  }
}
