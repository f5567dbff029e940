import type { FailureGaps } from './failures.ts';
import type { ExecutionTotals } from './metrics.ts';
import type { Overheads } from './overheads.ts';
import type { ProcessorTrace } from './processor-trace.ts';

/** A stretch of time without a failure, in which the highest saved mark rose from `saved` to `reached`. */
type Attempt = Readonly<Record<'from' | 'to' | 'saved' | 'reached' | 'interval' | 'marks', number>>;

/**
 * Runs tasks that have a single copy. A failure discards the current segment, a half-written checkpoint included, and
 * costs a restart. The loop steps from failure to failure, so a checkpoint costs nothing to simulate.
 *
 * @example
 * const { work, interval, marks } = segments;
 * const microseconds = new OneCopy(overheads, gaps, totals).run(task, work, interval, marks);
 */
export class OneCopy {
  private readonly write: number;
  private readonly restart: number;
  private readonly gaps: FailureGaps;
  private readonly totals: ExecutionTotals;

  constructor({ write, restart }: Overheads, gaps: FailureGaps, totals: ExecutionTotals) {
    this.write = write;
    this.restart = restart;
    this.gaps = gaps;
    this.totals = totals;
  }

  /** Returns the time from the copy's start to its end, and counts its failures and checkpoints. */
  run(task: number, work: number, interval: number, marks: number, trace?: ProcessorTrace): number {
    const { write, restart, gaps, totals } = this;
    let failure = gaps.first(task);
    let resumed = 0;
    let saved = 0;
    let end = work + marks * write;
    // The comparisons are strict because a failure at the very instant that something ends comes after it.
    while (failure < end) {
      const reached = Math.min(marks, saved + Math.floor((failure - resumed) / (interval + write)));
      if (trace !== undefined)
        this.traceAttempt(trace, { from: resumed, to: failure, saved, reached, interval, marks });
      saved = reached;
      do {
        totals.failures++;
        trace?.instant('failure', failure);
        resumed = failure + restart;
        failure += gaps.next();
        trace?.activity('restart', Math.min(resumed, failure));
      } while (failure < resumed);
      end = resumed + (work - saved * interval) + (marks - saved) * write;
    }
    totals.checkpoints += marks;
    if (trace !== undefined) {
      this.traceAttempt(trace, { from: resumed, to: end, saved, reached: marks, interval, marks });
      trace.end();
    }
    return end;
  }

  private traceAttempt(trace: ProcessorTrace, { from, to, saved, reached, interval, marks }: Attempt): void {
    const period = interval + this.write;
    for (let done = 0; saved + done < reached; done++) {
      trace.activity('compute', from + done * period + interval);
      trace.checkpoint(saved + done + 1, Math.min(to, from + (done + 1) * period));
    }
    trace.activity('compute', reached < marks ? Math.min(to, from + (reached - saved) * period + interval) : to);
    trace.activity('unfinished checkpoint', to);
  }
}
