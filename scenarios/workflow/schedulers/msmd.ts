import type { TaskGraph } from '../graph.ts';
import { ProcessorQueue } from './processor-queue.ts';
import { Readiness } from './readiness.ts';
import { emptyPlacement, workflowScheduler } from './scheduler.ts';

/** The most edges on any way from an entry to each task. */
function levels({ size, parents, topologicalOrder }: TaskGraph): Int32Array {
  const level = new Int32Array(size);
  for (const task of topologicalOrder) {
    for (let edge = parents.first[task]; edge < parents.first[task + 1]; edge++) {
      level[task] = Math.max(level[task], level[parents.task[edge]] + 1);
    }
  }
  return level;
}

/** The earlier start wins, then the shorter idle time before it, then the lower processor. */
function better(a: number, b: number, free: Float64Array, ready: Readiness): number {
  const order = Math.max(ready.on(a), free[a]) - Math.max(ready.on(b), free[b]) || free[b] - free[a] || a - b;
  return order < 0 ? a : b;
}

/**
 * Minimal Slack time and Minimal Distance, after Wu, Hua, Li and Ren (2016); the exact rule is this project's. Tasks go
 * level by level, those with the least float first, and each is appended to the processor where it starts first. The
 * float is the critical path minus the longest chain through the task.
 *
 * @example const inner = msmd.create(context); // in the create of a policy that builds on it
 */
export const msmd = workflowScheduler.define({
  name: 'msmd',
  create({ graph }) {
    const { chainThrough, runtime } = graph;
    const level = levels(graph);
    const order = graph.topologicalOrder.toSorted(
      (a, b) => level[a] - level[b] || chainThrough[b] - chainThrough[a] || a - b,
    );
    return {
      place(processors) {
        const placement = emptyPlacement(graph.size);
        const queue = new ProcessorQueue(processors);
        const ready = new Readiness(graph, placement);
        for (const task of order) {
          ready.turnTo(task);
          const processor = better(queue.bestFor(ready.elsewhere), ready.home, queue.free, ready);
          placement.processor[task] = processor;
          placement.start[task] = Math.max(ready.on(processor), queue.free[processor]);
          placement.finish[task] = placement.start[task] + runtime[task];
          queue.occupy(processor, placement.finish[task]);
        }
        return placement;
      },
    };
  },
});
