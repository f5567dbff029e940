import type { Plan } from '../plan.ts';
import { Timetable } from '../timetable.ts';
import { NO_PROCESSOR, type SecondCopies } from './policy.ts';

/**
 * Gives each key task a mirror, in dispatch order, on the lowest processor that is idle for `padding` times the task's
 * work. The original's own processor is booked by then, and unused ones lie beyond the plan's.
 *
 * @example secondCopies: (plan) => placeMirrors(plan, (task) => plan.work[task] > 3600e6, params.mirrorPadding),
 */
export function placeMirrors(plan: Plan, isKey: (task: number) => boolean, padding: number): SecondCopies {
  const { dispatchOrder, start, finish, work } = plan;
  const keyTasks = dispatchOrder.filter(isKey);
  const timetable = new Timetable(plan.processors + keyTasks.length, dispatchOrder.length + keyTasks.length);
  for (const task of dispatchOrder) timetable.book(plan.processor[task], start[task], finish[task]);
  const processor = new Int32Array(dispatchOrder.length).fill(NO_PROCESSOR);
  for (const task of keyTasks) {
    const end = start[task] + Math.round(padding * work[task]);
    processor[task] = timetable.lowestIdle(start[task], end);
    timetable.book(processor[task], start[task], end);
  }
  return { kind: 'mirror', processor };
}
