import type { TaskGraph } from '../graph.ts';
import { Timetable } from '../timetable.ts';
import { Readiness } from './readiness.ts';
import { emptyPlacement, workflowScheduler } from './scheduler.ts';

/**
 * The longest way from each task's start to an exit, by mean runtimes and with every transfer counted.
 *
 * @example
 * const ranks = upwardRanks(graph);
 * const order = graph.topologicalOrder.toSorted((a, b) => ranks[b] - ranks[a]);
 */
export function upwardRanks({ size, runtime, children, topologicalOrder }: TaskGraph): Float64Array {
  const rank = new Float64Array(size);
  for (const task of topologicalOrder.toReversed()) {
    for (let edge = children.first[task]; edge < children.first[task + 1]; edge++) {
      rank[task] = Math.max(rank[task], children.cost[edge] + rank[children.task[edge]]);
    }
    rank[task] += runtime[task];
  }
  return rank.map(Math.round);
}

/** Among identical processors, the winner is either the inputs' home or the first to have room for the task. */
function contenders(timetable: Timetable, ready: Readiness, runtime: number): number[] {
  const start = timetable.earliestFit(ready.elsewhere, runtime);
  const first = timetable.lowestIdle(start, start + runtime);
  return first < ready.home ? [first, ready.home] : [ready.home, first];
}

/**
 * Heterogeneous Earliest Finish Time (Topcuoglu, Hariri and Wu 2002). Tasks go by falling rank, each to where it
 * finishes first, gaps between earlier tasks included. Ties go to the lower task and the lower processor.
 *
 * @example const inner = heft.create(context); // in the create of a policy that builds on it
 */
export const heft = workflowScheduler.define({
  name: 'heft',
  create({ graph }) {
    const rank = upwardRanks(graph);
    const order = graph.topologicalOrder.toSorted((a, b) => rank[b] - rank[a] || a - b);
    const unequalProcessors = graph.runtimeByProcessor?.map((_, processor) => processor);
    return {
      place(processors) {
        const placement = emptyPlacement(graph.size);
        const timetable = new Timetable(processors, graph.size);
        const ready = new Readiness(graph, placement);
        for (const task of order) {
          ready.turnTo(task);
          placement.finish[task] = Infinity;
          for (const processor of unequalProcessors ?? contenders(timetable, ready, graph.runtime[task])) {
            const runtime = graph.runtimeOn(task, processor);
            const start = timetable.earliestFitOn(processor, ready.on(processor), runtime);
            if (start + runtime >= placement.finish[task]) continue;
            placement.processor[task] = processor;
            placement.start[task] = start;
            placement.finish[task] = start + runtime;
          }
          timetable.book(placement.processor[task], placement.start[task], placement.finish[task]);
        }
        return placement;
      },
    };
  },
});
