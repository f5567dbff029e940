import type { TaskGraph } from '../graph.ts';
import type { Placement } from './scheduler.ts';

/**
 * When a task's inputs reach each processor. Only the processor that holds the last input to arrive can have them
 * sooner than the others, so two times describe any number of processors.
 *
 * @example
 * const readiness = new Readiness(graph, placement);
 * readiness.turnTo(task);
 * const start = Math.max(freeAt[processor], readiness.on(processor));
 */
export class Readiness {
  /** The processor that holds the last input, or 0 for a task without parents. */
  home = 0;
  /** The time on every other processor. */
  elsewhere = 0;
  private atHome = 0;
  private readonly graph: TaskGraph;
  private readonly placement: Placement;

  constructor(graph: TaskGraph, placement: Placement) {
    this.graph = graph;
    this.placement = placement;
  }

  /** Moves on to a task whose parents have all been placed. */
  turnTo(task: number): void {
    const { first, task: parent, cost } = this.graph.parents;
    const { processor, finish } = this.placement;
    this.home = 0;
    this.elsewhere = 0;
    this.atHome = 0;
    for (let edge = first[task]; edge < first[task + 1]; edge++) {
      if (finish[parent[edge]] + cost[edge] <= this.elsewhere) continue;
      this.elsewhere = finish[parent[edge]] + cost[edge];
      this.home = processor[parent[edge]];
    }
    for (let edge = first[task]; edge < first[task + 1]; edge++) {
      const transfer = processor[parent[edge]] === this.home ? 0 : cost[edge];
      this.atHome = Math.max(this.atHome, finish[parent[edge]] + transfer);
    }
  }

  on(processor: number): number {
    return processor === this.home ? this.atHome : this.elsewhere;
  }
}
