import type { Baseline } from '../checkpoint/metrics.ts';
import type { TaskGraph } from './graph.ts';
import type { Placement, Scheduler } from './schedulers/scheduler.ts';
import { type Slack, slackOf } from './slack.ts';

/** A schedule that assumes no failures and no checkpoints. Times are whole microseconds. */
export interface Plan extends Placement, Baseline {
  readonly graph: TaskGraph;
  /** Finish minus start, which holds for every copy of the task. */
  readonly work: Float64Array;
  /** The tasks by start, then by index. */
  readonly dispatchOrder: Int32Array;
  /** How many processors hold a task. */
  readonly processors: number;
  readonly slack: Slack;
}

export interface PlanSettings {
  /** 0 searches for a count. */
  readonly processors: number;
  readonly deadlineFactor: number;
  readonly deadlineReserve: number;
}

const largest = (values: Iterable<number>): number => {
  let most = 0;
  for (const value of values) most = Math.max(most, value);
  return most;
};

/**
 * Bisects for a count whose plan ends by `target`. A list scheduler can do worse with more processors, so a smaller
 * count may exist; and transfers can put the target out of reach of any count.
 */
function searchProcessors(graph: TaskGraph, place: (processors: number) => Placement, target: number): number {
  let low = Math.max(1, Math.ceil(graph.totalRuntime / target));
  let high = graph.size;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (largest(place(middle).finish) <= target) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function makePlan(graph: TaskGraph, scheduler: Scheduler, settings: PlanSettings): Plan {
  const deadline = Math.round(settings.deadlineFactor * graph.criticalPath);
  const target = Math.max(graph.criticalPath, Math.round(deadline / (1 + settings.deadlineReserve)));
  const place = scheduler(graph);
  const offered = graph.runtimeByProcessor?.length ?? Math.min(settings.processors, graph.size);
  const placement = place(offered > 0 ? offered : searchProcessors(graph, place, target));
  const { processor, start, finish } = placement;
  const work = finish.map((time, task) => time - start[task]);
  const dispatchOrder = graph.topologicalOrder.toSorted((a, b) => start[a] - start[b] || a - b);
  const idealMakespan = largest(finish);
  return {
    ...placement,
    graph,
    work,
    dispatchOrder,
    processors: largest(processor) + 1,
    slack: slackOf(graph, placement, dispatchOrder, idealMakespan),
    idealMakespan,
    totalWork: work.reduce((sum, each) => sum + each),
    deadline,
  };
}
