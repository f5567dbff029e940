import { NONE } from '../policy.ts';
import { resized } from './resized.ts';

const INITIAL_TASKS = 64;

/**
 * Numbered lists of tasks, oldest entry first. A task may stand in up to `placesPerTask` of them at once, and can leave
 * them all at any moment.
 *
 * Each list is a ring of doubly linked nodes. Node n is the anchor of list n; after the anchors come
 * `placesPerTask` nodes for each task.
 */
export class WaitingLists {
  private readonly lists: number;
  private readonly placesPerTask: number;
  private placesTaken = new Int32Array(INITIAL_TASKS);
  private next: Int32Array;
  private previous: Int32Array;

  constructor(lists: number, placesPerTask = 1) {
    this.lists = lists;
    this.placesPerTask = placesPerTask;
    this.next = new Int32Array(lists + INITIAL_TASKS * placesPerTask);
    for (let list = 0; list < lists; list++) this.next[list] = list;
    this.previous = this.next.slice();
  }

  push(list: number, task: number): void {
    if (task >= this.placesTaken.length) this.makeRoomFor(task);
    const { next, previous } = this;
    const node = this.lists + task * this.placesPerTask + this.placesTaken[task]++;
    const last = previous[list];
    next[last] = node;
    previous[node] = last;
    next[node] = list;
    previous[list] = node;
  }

  /** The oldest task of a list, or NONE. */
  first(list: number): number {
    const node = this.next[list];
    return node === list ? NONE : ((node - this.lists) / this.placesPerTask) | 0;
  }

  /** Takes a task that was pushed out of every list. */
  remove(task: number): void {
    const { next, previous } = this;
    const start = this.lists + task * this.placesPerTask;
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
    this.next = resized(this.next, this.lists + tasks * this.placesPerTask);
    this.previous = resized(this.previous, this.next.length);
  }
}
