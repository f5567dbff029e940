import { describeValue, type PolicyGuard } from '../kernel/index.ts';
import { columnOf, countProcessors } from './columns.ts';
import type { TaskGraph } from './graph.ts';
import { emptyPlacement, type Placement, type Scheduler } from './schedulers/scheduler.ts';

export interface CheckedPlacement extends Placement {
  /** The tasks by start, then by index. */
  readonly dispatchOrder: Int32Array;
  /** How many processors hold a task. */
  readonly processors: number;
}

type Answer = ReturnType<Scheduler['place']>;

/** Checks each task by itself, and copies it to where the scheduler cannot change it. */
function copyTasks(graph: TaskGraph, answer: Answer, offered: number, guard: PolicyGuard): Placement {
  const { size, ids } = graph;
  const processors = columnOf(answer.processor, 'processor', size, guard);
  const starts = columnOf(answer.start, 'start', size, guard);
  const finishes = columnOf(answer.finish, 'finish', size, guard);
  const placement = emptyPlacement(size);
  for (let task = 0; task < size; task++) {
    const processor = processors[task];
    const start = starts[task];
    if (!Number.isInteger(processor) || processor < 0 || processor >= offered) {
      guard.fail(`put task ${ids[task]} on processor ${describeValue(processor)}, but was offered 0 to ${offered - 1}`);
    }
    if (!Number.isSafeInteger(start) || start < 0) {
      guard.fail(`started task ${ids[task]} at ${describeValue(start)}, which must be whole microseconds, 0 or more`);
    }
    const runtime = graph.runtimeOn(task, processor);
    if (finishes[task] !== start + runtime) {
      guard.fail(
        `planned task ${ids[task]} from ${start} to ${describeValue(finishes[task])} µs, but it runs for ${runtime} µs on ` +
          `processor ${processor}. Place every task, with finish = start + graph.runtimeOn(task, processor)`,
      );
    }
    placement.processor[task] = processor;
    placement.start[task] = start;
    placement.finish[task] = start + runtime;
  }
  return placement;
}

/**
 * Each task must start exactly when its processor and its inputs allow. Execution does not wait for planned times, so
 * needless idle time would inflate the ideal makespan and the slack, and so flatter the delay rate.
 */
function checkStarts(graph: TaskGraph, placement: CheckedPlacement, guard: PolicyGuard): void {
  const { ids, parents } = graph;
  const { processor, start, finish, dispatchOrder } = placement;
  const latest = new Int32Array(placement.processors).fill(-1);
  const fail = (task: number, fault: string): never =>
    guard.fail(`started task ${ids[task]} at ${start[task]} µs on processor ${processor[task]}, ${fault}`);
  for (let turn = 0; turn < dispatchOrder.length; turn++) {
    const task = dispatchOrder[turn];
    const before = latest[processor[task]];
    let earliest = before < 0 ? 0 : finish[before];
    if (start[task] < earliest) fail(task, `which is busy with task ${ids[before]} until ${earliest} µs`);
    for (let edge = parents.first[task]; edge < parents.first[task + 1]; edge++) {
      const parent = parents.task[edge];
      const transfer = processor[parent] === processor[task] ? 0 : parents.cost[edge];
      const arrival = finish[parent] + transfer;
      if (start[task] < arrival) {
        fail(
          task,
          `but must wait until ${arrival} µs for its parent ${ids[parent]}${transfer > 0 ? ' and the transfer' : ''}`,
        );
      }
      earliest = Math.max(earliest, arrival);
    }
    if (start[task] > earliest) {
      fail(task, `but tasks do not wait for planned times. Start it at ${earliest} µs, as soon as it can`);
    }
    latest[processor[task]] = task;
  }
}

/** One sort, and one pass over the tasks and edges. */
export function checkPlacement(
  graph: TaskGraph,
  answer: Answer,
  offered: number,
  guard: PolicyGuard,
): CheckedPlacement {
  const placement = copyTasks(graph, answer, offered, guard);
  const { processor, start } = placement;
  const checked = {
    ...placement,
    dispatchOrder: graph.topologicalOrder.toSorted((a, b) => start[a] - start[b] || a - b),
    processors: countProcessors(processor, 0, guard),
  };
  checkStarts(graph, checked, guard);
  return checked;
}
