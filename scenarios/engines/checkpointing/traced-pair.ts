import { COMPUTING, type Copy, LOADING, MirroredPair, WAITING, WRITING } from './mirrored-pair.ts';
import type { ProcessorTrace } from './processor-trace.ts';

/**
 * A mirrored pair that writes a trace. It is a subclass so that the untraced pair's loop stays small.
 *
 * @example
 * const pair = new TracedPair(overheads, originalGaps, mirrorGaps, totals);
 * pair.traceOn(originalTrace, mirrorTrace);
 * pair.run(task, work, interval, marks, 0);
 */
export class TracedPair extends MirroredPair {
  private traces: readonly ProcessorTrace[] = [];
  /** Distinguishes a load after a failure from a load to catch up. */
  private failing = false;

  /** Sets where the copies of the next task are traced. */
  traceOn(original: ProcessorTrace, mirror: ProcessorTrace): void {
    this.traces = [original, mirror];
  }

  override run(task: number, work: number, interval: number, marks: number, mirrorStart: number): number {
    const end = super.run(task, work, interval, marks, mirrorStart);
    for (const copy of [this.original, this.mirror]) {
      if (copy.phase === WAITING) continue;
      this.cutPhase(copy, end);
      this.traceOf(copy).end();
    }
    return end;
  }

  protected override fail(copy: Copy): void {
    this.traceOf(copy).instant('failure', copy.nextFailure);
    this.failing = true;
    super.fail(copy);
    this.failing = false;
  }

  protected override load(copy: Copy): void {
    if (!this.failing) this.traceOf(copy).instant('catch-up', this.now);
    this.cutPhase(copy, this.now);
    super.load(copy);
  }

  protected override endPhase(copy: Copy): void {
    if (copy.phase === WRITING) this.traceOf(copy).checkpoint(copy.goal, copy.phaseEnd);
    else this.cutPhase(copy, copy.phaseEnd);
    super.endPhase(copy);
  }

  protected override skip(periods: number, period: number): void {
    for (const copy of [this.original, this.mirror]) {
      const trace = this.traceOf(copy);
      const writing = copy.phase === WRITING;
      const firstWrite = writing ? copy.phaseEnd - this.write : copy.phaseEnd;
      for (let done = 0; done < periods; done++) {
        if (done > 0 || !writing) trace.activity('compute', firstWrite + done * period);
        trace.checkpoint(copy.goal + 2 * done, firstWrite + done * period + this.write);
      }
      if (writing) trace.activity('compute', firstWrite + periods * period);
    }
    super.skip(periods, period);
  }

  private cutPhase(copy: Copy, time: number): void {
    if (copy.phase === COMPUTING) this.traceOf(copy).activity('compute', time);
    else if (copy.phase === WRITING) this.traceOf(copy).activity('unfinished checkpoint', time);
    else if (copy.phase === LOADING) this.traceOf(copy).activity('restart', time);
  }

  private traceOf(copy: Copy): ProcessorTrace {
    return this.traces[copy.parity];
  }
}
