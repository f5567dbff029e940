import type { TaskGraph } from './graph.ts';
import type { Placement } from './schedulers/scheduler.ts';

/** How long each task may overrun, in microseconds. */
export interface Slack {
  /** Before any other task is delayed. */
  readonly direct: Float64Array;
  /** Before the plan's end is delayed. What exceeds the direct slack is borrowed from later tasks. */
  readonly total: Float64Array;
}

/** A delay passes from a task to its followers: its children, and the next task on its processor. */
export function slackOf({ size, children }: TaskGraph, placement: Placement, order: Int32Array, end: number): Slack {
  const { processor, start, finish } = placement;
  // The way to the plan's end is never shorter than a way through a follower, so it serves as the first bound.
  const direct = finish.map((time) => end - time);
  const total = direct.slice();
  function follow(task: number, follower: number, cost: number): void {
    const gap = start[follower] - finish[task] - (processor[follower] === processor[task] ? 0 : cost);
    direct[task] = Math.min(direct[task], gap);
    total[task] = Math.min(total[task], gap + total[follower]);
  }

  const nextOnProcessor = new Int32Array(size).fill(-1);
  for (const task of order.toReversed()) {
    for (let edge = children.first[task]; edge < children.first[task + 1]; edge++) {
      follow(task, children.task[edge], children.cost[edge]);
    }
    if (nextOnProcessor[processor[task]] >= 0) follow(task, nextOnProcessor[processor[task]], 0);
    nextOnProcessor[processor[task]] = task;
  }
  return { direct, total };
}
