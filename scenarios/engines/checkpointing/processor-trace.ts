import type { TraceDetails, Tracer } from '../../kernel/index.ts';
import { toSeconds } from './time.ts';

export type Activity = 'compute' | 'unfinished checkpoint' | 'restart';

/**
 * One processor's track: a span for each copy that it runs, and inside that a span for each activity. An activity lasts
 * from the end of the one before, so rounding errors cannot make spans cross. Times are given in microseconds from the
 * origin of the current copy.
 *
 * @example copy.run(task, work, interval, marks, trace && new ProcessorTrace(trace, 0).begin('task', 'original', 0));
 */
export class ProcessorTrace {
  private readonly tracer: Tracer;
  private readonly track: string;
  private task = '';
  private copy = 'original';
  private origin = 0;
  // These two are in seconds from the start of the replication.
  private began = 0;
  private reached = 0;

  constructor(tracer: Tracer, processor: number) {
    this.tracer = tracer;
    this.track = `processor ${processor}`;
  }

  /** Moves on to a copy that starts `delay` after `origin`. It shows only if `end` is called. */
  begin(task: string, copy: 'original' | 'mirror' | 'backup', origin: number, delay = 0): this {
    this.task = task;
    this.copy = copy;
    this.origin = origin;
    this.began = Math.max(this.reached, toSeconds(origin + delay));
    return this;
  }

  activity(name: Activity, until: number): void {
    if (toSeconds(this.origin + until) > this.cursor) this.span(name, until);
  }

  checkpoint(mark: number, until: number): void {
    this.span('checkpoint', until, { mark });
  }

  instant(name: 'failure' | 'catch-up', time: number): void {
    this.tracer.instant(this.track, name, toSeconds(this.origin + time));
  }

  /** Ends the copy where its last activity ended. */
  end(): void {
    const { task, copy } = this;
    this.tracer.span(this.track, copy === 'original' ? task : `${task} (${copy})`, this.began, this.cursor, {
      task,
      copy,
    });
  }

  private get cursor(): number {
    return Math.max(this.began, this.reached);
  }

  private span(name: string, until: number, details?: TraceDetails): void {
    const from = this.cursor;
    this.reached = Math.max(from, toSeconds(this.origin + until));
    this.tracer.span(this.track, name, from, this.reached, details);
  }
}
