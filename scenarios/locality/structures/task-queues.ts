import { NONE } from '../policy.ts';
import { resized } from './resized.ts';

/**
 * Numbered first-in first-out queues, for tasks that stand in one queue until they reach its head. They are linked
 * lists in one array: first a link from each queue to its head, then one from each task to the next.
 *
 * @example
 * const queues = new TaskQueues(cluster.servers);
 * queues.push(server, task);
 * queues.shift(server); // task
 */
export class TaskQueues {
  private readonly queues: number;
  private links: Int32Array;
  /** The position of each queue's last link, which holds NONE. */
  private readonly ends: Int32Array;

  constructor(queues: number) {
    this.queues = queues;
    this.links = new Int32Array(queues).fill(NONE);
    this.ends = new Int32Array(queues).map((_, queue) => queue);
  }

  push(queue: number, task: number): void {
    const end = this.queues + task;
    if (end >= this.links.length) this.links = resized(this.links, 2 * end);
    this.links[this.ends[queue]] = task;
    this.links[end] = NONE;
    this.ends[queue] = end;
  }

  /** Removes and returns the oldest task of a queue, or returns NONE. */
  shift(queue: number): number {
    const { links } = this;
    const task = links[queue];
    if (task === NONE) return NONE;
    const following = links[this.queues + task];
    links[queue] = following;
    if (following === NONE) this.ends[queue] = queue;
    return task;
  }
}
