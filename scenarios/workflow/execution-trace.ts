import { type FailureGaps, ProcessorTrace, type TracedPair } from '../engines/checkpointing/index.ts';
import type { Tracer } from '../kernel/index.ts';
import type { ProtectedPlan } from './protection.ts';

/** Finds the track of each copy of a task. The arguments are those of `ProcessorTrace.begin`. */
export class ExecutionTrace {
  private readonly protectedPlan: ProtectedPlan;
  private readonly restart: number;
  private readonly tracks: readonly ProcessorTrace[];

  constructor(tracer: Tracer, protectedPlan: ProtectedPlan, restart: number) {
    this.restart = restart;
    this.protectedPlan = protectedPlan;
    this.tracks = Array.from({ length: protectedPlan.processorsUsed }, (_, at) => new ProcessorTrace(tracer, at));
  }

  original(task: number, origin: number): ProcessorTrace {
    const { processor, graph } = this.protectedPlan.plan;
    return this.tracks[processor[task]].begin(graph.ids[task], 'original', origin);
  }

  secondCopy(task: number, origin: number, delay = 0): ProcessorTrace {
    const { plan, secondCopies } = this.protectedPlan;
    return this.tracks[secondCopies.processor[task]].begin(plan.graph.ids[task], secondCopies.kind, origin, delay);
  }

  mirrored(pair: TracedPair, task: number, origin: number, delay: number): void {
    pair.traceOn(this.original(task, origin), this.secondCopy(task, origin, delay));
  }

  /** An original that computes until `stop` and does nothing else, because it is done or has `failed` for good. */
  unbroken(task: number, origin: number, stop: number, failed: boolean): void {
    const trace = this.original(task, origin);
    trace.activity('compute', stop);
    if (failed) trace.instant('failure', stop);
    trace.end();
  }

  /** A backup that runs from `delay` until its original ends. Its failures are drawn again, and come out the same. */
  cancelledBackup(task: number, origin: number, delay: number, gaps: FailureGaps): void {
    const trace = this.secondCopy(task, origin, delay);
    const stop = this.protectedPlan.plan.work[task];
    let failure = delay + gaps.first(task);
    while (failure < stop) {
      trace.activity('compute', failure);
      trace.instant('failure', failure);
      const resumed = failure + this.restart;
      failure += gaps.next();
      trace.activity('restart', Math.min(resumed, failure, stop));
    }
    trace.activity('compute', stop);
    trace.end();
  }
}
