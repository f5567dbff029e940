import { NONE } from '../policy.ts';
import { resized } from './resized.ts';

const INITIAL_TASKS = 64;

/**
 * Numbered first-in first-out queues of tasks. A task may stand in up to `placesPerTask` of them at once, and leaves
 * all of them together.
 *
 * Each queue is a ring of doubly linked nodes. Node q is the anchor of queue q; after the anchors come
 * `placesPerTask` nodes for each task.
 */
export class TaskQueues {
  private readonly queues: number;
  private readonly placesPerTask: number;
  private placesTaken = new Int32Array(INITIAL_TASKS);
  private next: Int32Array;
  private previous: Int32Array;

  constructor(queues: number, placesPerTask = 1) {
    this.queues = queues;
    this.placesPerTask = placesPerTask;
    this.next = new Int32Array(queues + INITIAL_TASKS * placesPerTask);
    for (let queue = 0; queue < queues; queue++) this.next[queue] = queue;
    this.previous = this.next.slice();
  }

  push(queue: number, task: number): void {
    if (task >= this.placesTaken.length) this.makeRoomFor(task);
    const { next, previous } = this;
    const node = this.queues + task * this.placesPerTask + this.placesTaken[task]++;
    const last = previous[queue];
    next[last] = node;
    previous[node] = last;
    next[node] = queue;
    previous[queue] = node;
  }

  /** The oldest task of a queue, or NONE. */
  first(queue: number): number {
    const node = this.next[queue];
    return node === queue ? NONE : ((node - this.queues) / this.placesPerTask) | 0;
  }

  /** Removes and returns the oldest task of a queue, or returns NONE. */
  shift(queue: number): number {
    const task = this.first(queue);
    if (task !== NONE) this.remove(task);
    return task;
  }

  /** Takes a task that was pushed out of every queue. */
  remove(task: number): void {
    const { next, previous } = this;
    const start = this.queues + task * this.placesPerTask;
    for (let node = start + this.placesTaken[task] - 1; node >= start; node--) {
      const before = previous[node];
      const after = next[node];
      next[before] = after;
      previous[after] = before;
    }
    this.placesTaken[task] = 0;
  }

  private makeRoomFor(task: number): void {
    const tasks = task + (task >> 1);
    this.placesTaken = resized(this.placesTaken, tasks);
    this.next = resized(this.next, this.queues + tasks * this.placesPerTask);
    this.previous = resized(this.previous, this.next.length);
  }
}
