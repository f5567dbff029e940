import { policyKind } from '../../kernel/index.ts';
import type { TaskGraph } from '../graph.ts';

/** Where and when each task is to run, in whole microseconds. The processors in use are 0, 1, ..., with no holes. */
export interface Placement {
  readonly processor: Int32Array;
  readonly start: Float64Array;
  readonly finish: Float64Array;
}

/** What a scheduler's `create` is given. */
export interface SchedulerContext {
  /** The scheduler's own copy. */
  readonly graph: TaskGraph;
  readonly params: { readonly deadlineFactor: number; readonly deadlineReserve: number };
}

/** What a scheduler's `create` returns. */
export interface Scheduler {
  /**
   * Places every task on at most this many processors, as early as its inputs and the task before it allow. A search
   * calls it for several counts. Plain arrays will do.
   */
  place(processors: number): { readonly [Column in keyof Placement]: ArrayLike<number> };
}

export const workflowScheduler = policyKind<SchedulerContext, Scheduler>('workflow scheduler');

/**
 * A placement for a scheduler to fill in.
 *
 * @example const { processor, start, finish } = emptyPlacement(graph.size);
 */
export function emptyPlacement(tasks: number): Placement {
  return { processor: new Int32Array(tasks), start: new Float64Array(tasks), finish: new Float64Array(tasks) };
}
