import { type ClusterView, NONE } from './policy.ts';
import { TaskQueues } from './structures/task-queues.ts';

/**
 * A policy's timers. Each fires at a fixed age, so tasks reach it in order of arrival and a queue per timer does the
 * work of a heap. A waiting task stands in the queue of its next timer.
 */
export class Timers {
  /** When the next timer fires, or Infinity. */
  nextTime = Infinity;
  /** Which timer that is. At equal times the lowest goes first. */
  nextTimer = 0;
  private nextTask = NONE;
  private readonly cluster: ClusterView;
  private readonly ages: Float64Array;
  private readonly queues: TaskQueues;

  constructor(cluster: ClusterView, ages: readonly number[]) {
    this.cluster = cluster;
    this.ages = Float64Array.from(ages);
    this.queues = new TaskQueues(ages.length);
  }

  /** Sets the first timer of a task that has just arrived. */
  set(task: number): void {
    this.queues.push(0, task);
    if (this.queues.first(0) === task) this.findNext();
  }

  cancel(task: number): void {
    this.queues.remove(task);
    if (task === this.nextTask) this.findNext();
  }

  /** Returns the task of the next timer, and sets its following one. */
  fire(): number {
    const task = this.queues.shift(this.nextTimer);
    if (this.nextTimer + 1 < this.ages.length) this.queues.push(this.nextTimer + 1, task);
    this.findNext();
    return task;
  }

  private findNext(): void {
    this.nextTime = Infinity;
    this.nextTask = NONE;
    for (let timer = 0; timer < this.ages.length; timer++) {
      const task = this.queues.first(timer);
      if (task === NONE) continue;
      const time = this.cluster.arrivalTime(task) + this.ages[timer];
      if (time < this.nextTime) {
        this.nextTime = time;
        this.nextTimer = timer;
        this.nextTask = task;
      }
    }
  }
}
