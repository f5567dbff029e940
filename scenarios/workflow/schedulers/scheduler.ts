import type { TaskGraph } from '../graph.ts';

/** Where and when each task is to run, in whole microseconds. The processors in use are 0, 1, ..., with no holes. */
export interface Placement {
  readonly processor: Int32Array;
  readonly start: Float64Array;
  readonly finish: Float64Array;
}

/** Is given the graph once, and then places it on each number of processors that the search tries. */
export type Scheduler = (graph: TaskGraph) => (processors: number) => Placement;

export function emptyPlacement(tasks: number): Placement {
  return { processor: new Int32Array(tasks), start: new Float64Array(tasks), finish: new Float64Array(tasks) };
}
