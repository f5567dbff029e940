import { type ClusterView, NONE } from './policy.ts';
import { WaitingLists } from './structures/waiting-lists.ts';

/**
 * A policy's timers. Each fires at a fixed age, so tasks reach it in order of arrival and a list per timer does the
 * work of a heap. A waiting task stands in the list of its next timer.
 */
export class Timers {
  /** When the next timer fires, or Infinity. */
  nextTime = Infinity;
  /** Which timer that is. At equal times the lowest goes first. */
  nextTimer = 0;
  private nextTask = NONE;
  private readonly cluster: ClusterView;
  private readonly ages: Float64Array;
  private readonly lists: WaitingLists;

  constructor(cluster: ClusterView, ages: readonly number[]) {
    this.cluster = cluster;
    this.ages = Float64Array.from(ages);
    this.lists = new WaitingLists(ages.length);
  }

  /** Sets the first timer of a task that has just arrived. */
  set(task: number): void {
    this.lists.push(0, task);
    if (this.lists.first(0) === task) this.findNext();
  }

  cancel(task: number): void {
    this.lists.remove(task);
    if (task === this.nextTask) this.findNext();
  }

  /** Returns the task of the next timer, and sets its following one. */
  fire(): number {
    const task = this.nextTask;
    this.lists.remove(task);
    if (this.nextTimer + 1 < this.ages.length) this.lists.push(this.nextTimer + 1, task);
    this.findNext();
    return task;
  }

  private findNext(): void {
    this.nextTime = Infinity;
    this.nextTask = NONE;
    for (let timer = 0; timer < this.ages.length; timer++) {
      const task = this.lists.first(timer);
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
