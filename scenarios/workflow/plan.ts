import type { Baseline } from '../engines/checkpointing/index.ts';
import { type ChosenPolicy, PolicyGuard } from '../kernel/index.ts';
import type { TaskGraph } from './graph.ts';
import { type CheckedPlacement, checkPlacement } from './placement-check.ts';
import { schedulers } from './schedulers/index.ts';
import type { Scheduler, SchedulerContext } from './schedulers/scheduler.ts';
import { type Slack, slackOf } from './slack.ts';

/** A schedule that assumes no failures and no checkpoints. Times are whole microseconds. */
export interface Plan extends CheckedPlacement, Baseline {
  readonly graph: TaskGraph;
  /** Finish minus start, which holds for every copy of the task. */
  readonly work: Float64Array;
  readonly slack: Slack;
}

export interface PlanSettings {
  readonly scheduler: ChosenPolicy<SchedulerContext, Scheduler>;
  /** 0 searches for a count. */
  readonly processors: number;
  readonly deadlineFactor: number;
  readonly deadlineReserve: number;
}

const PLACEMENT = 'the arrays { processor, start, finish }';

const largest = (values: ArrayLike<number>): number => {
  let most = 0;
  for (let at = 0; at < values.length; at++) most = Math.max(most, values[at]);
  return most;
};

/**
 * Bisects for a count whose plan ends by `target`. A list scheduler can do worse with more processors, so a smaller
 * count may exist; and transfers can put the target out of reach of any count.
 */
function searchProcessors(graph: TaskGraph, place: Scheduler['place'], target: number): number {
  let low = Math.max(1, Math.ceil(graph.totalRuntime / target));
  let high = graph.size;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (largest(place(middle).finish) <= target) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function makePlan(graph: TaskGraph, settings: PlanSettings): Plan {
  const { deadlineFactor, deadlineReserve } = settings;
  const deadline = Math.round(deadlineFactor * graph.criticalPath);
  const target = Math.max(graph.criticalPath, Math.round(deadline / (1 + deadlineReserve)));
  const guard = new PolicyGuard('scheduler', settings.scheduler.name);
  const context = { graph: graph.copy(), params: { deadlineFactor, deadlineReserve } };
  const scheduler = guard.ask('create', 'an object with the method place', () => settings.scheduler.create(context));
  if (typeof scheduler.place !== 'function')
    guard.fail(`has no method place(processors), which must return ${PLACEMENT}`);
  const ask: Scheduler['place'] = (count) => guard.ask('place', PLACEMENT, () => scheduler.place(count));
  const place = (count: number): CheckedPlacement => checkPlacement(graph, ask(count), count, guard);
  // A wrong trial would mislead the search, so a user's are all checked. Of ours, only the plan that is used is.
  const trial = schedulers.some((builtIn) => builtIn === settings.scheduler) ? ask : place;
  const offered = graph.runtimeByProcessor?.length ?? Math.min(settings.processors, graph.size);
  const placement = place(offered > 0 ? offered : searchProcessors(graph, trial, target));
  const { start, finish, dispatchOrder } = placement;
  const work = finish.map((time, task) => time - start[task]);
  const idealMakespan = largest(finish);
  return {
    ...placement,
    graph,
    work,
    slack: slackOf(graph, placement, dispatchOrder, idealMakespan),
    idealMakespan,
    totalWork: work.reduce((sum, each) => sum + each),
    deadline,
  };
}

/** Typed arrays cannot be frozen, so a policy gets a copy of the plan that points share. */
export function copyOfPlan({ graph, ...numbers }: Plan): Plan {
  return { ...structuredClone(numbers), graph: graph.copy() };
}
