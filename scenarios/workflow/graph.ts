import { toMicroseconds } from '../engines/checkpointing/index.ts';
import { type Adjacency, groupEdges, topologicalOrder } from './adjacency.ts';
import type { Workflow } from './workflow.ts';

/** Rounds half up. */
const wholeMicroseconds = (seconds: number): number => Math.round(toMicroseconds(seconds));

/**
 * A workflow as schedulers see it. Runtimes and the costs of edges are whole microseconds.
 *
 * @example for (const task of graph.topologicalOrder) total += graph.runtimeOn(task, 0);
 */
export class TaskGraph {
  readonly ids: readonly string[];
  readonly size: number;
  /** A task's runtime, or its mean runtime where processors are unequal. */
  readonly runtime: Float64Array;
  /** Where the graph comes with a fixed set of unequal processors: the runtimes of the tasks on each. */
  readonly runtimeByProcessor: readonly Float64Array[] | undefined;
  readonly parents: Adjacency;
  readonly children: Adjacency;
  readonly topologicalOrder: Int32Array;
  /** The longest chain of runtimes through each task, transfers not counted. */
  readonly chainThrough: Float64Array;
  readonly criticalPath: number;
  readonly totalRuntime: number;
  /** No planned time lies beyond this: every task in a row at its slowest, each after its slowest transfer. */
  readonly horizon: number;

  /** `bandwidth` is in bytes per second, and 0 makes transfers free. */
  constructor({ ids, runtimes, edges }: Workflow, bandwidth: number, unequal?: readonly (readonly number[])[]) {
    const costs = edges.bytes.map((bytes) => (bandwidth === 0 ? 0 : wholeMicroseconds(bytes / bandwidth)));
    this.ids = ids;
    this.size = ids.length;
    this.runtimeByProcessor = unequal?.map((seconds) => Float64Array.from(seconds, wholeMicroseconds));
    // A mean is left unrounded, or ranks that are equal sums of thirds would differ by a microsecond.
    this.runtime = Float64Array.from(runtimes, unequal ? toMicroseconds : wholeMicroseconds);
    this.parents = groupEdges(this.size, edges.to, edges.from, costs);
    this.children = groupEdges(this.size, edges.from, edges.to, costs);
    this.topologicalOrder = topologicalOrder(this.children);
    const before = this.longestChains(this.parents, this.topologicalOrder);
    const after = this.longestChains(this.children, this.topologicalOrder.toReversed());
    this.chainThrough = this.runtime.map((runtime, task) => before[task] + runtime + after[task]);
    this.criticalPath = this.chainThrough.reduce((longest, chain) => Math.max(longest, chain));
    this.totalRuntime = this.runtime.reduce((sum, runtime) => sum + runtime);
    this.horizon = this.runtime.reduce((sum, _, task) => sum + this.slowestTurn(task), 0);
  }

  /** Typed arrays cannot be frozen, so a policy gets a copy of the graph that points share. */
  copy(): TaskGraph {
    const { ids, ...numbers } = this;
    return Object.assign(Object.create(TaskGraph.prototype), structuredClone(numbers), { ids: [...ids] });
  }

  runtimeOn(task: number, processor: number): number {
    return (this.runtimeByProcessor?.[processor] ?? this.runtime)[task];
  }

  /** For each task, the longest chain of runtimes that leads away from it along `edges`, its own left out. */
  private longestChains(edges: Adjacency, order: Int32Array): Float64Array {
    const chain = new Float64Array(this.size);
    for (const task of order) {
      for (let edge = edges.first[task]; edge < edges.first[task + 1]; edge++) {
        chain[task] = Math.max(chain[task], chain[edges.task[edge]] + this.runtime[edges.task[edge]]);
      }
    }
    return chain;
  }

  private slowestTurn(task: number): number {
    const { first, cost } = this.parents;
    const transfer = cost.subarray(first[task], first[task + 1]).reduce((most, each) => Math.max(most, each), 0);
    return transfer + Math.max(...(this.runtimeByProcessor ?? [this.runtime]).map((runtime) => runtime[task]));
  }
}
