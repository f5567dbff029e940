import { IndexSet, NONE } from '../index-set.ts';
import type { Node } from '../node.ts';
import type { Placement } from '../scheduler.ts';
import type { Task } from '../task.ts';

/** One slot of a node, and the tasks that wait for it. */
export interface Position {
  readonly id: number;
  readonly node: Node;
  readonly slot: number;
  readonly queue: Task[];
  /** The sum of the queue's estimates. */
  queuedSeconds: number;
}

/**
 * A queue for each slot, for a policy that places a task before a slot is free.
 *
 * @example
 * const queues = new SlotQueues(view.nodes);
 * queues.push(task, queues.byNode[node.id][0]);
 * return { next: () => queues.take(), slotFreed: (node) => queues.slotFreed(node) };
 */
export class SlotQueues {
  /** By node id, then by slot. */
  readonly byNode: readonly (readonly Position[])[];
  private readonly positions: Position[] = [];
  private readonly queuedAt = new Map<Task, Position>();
  /** Queued tasks that have run before. The engine withdraws such a task if its output is no longer needed. */
  private readonly repeats = new Set<Task>();
  /** A superset of the free positions that have a queue. */
  private readonly due = new IndexSet();

  constructor(nodes: readonly Node[]) {
    this.byNode = nodes.map((node) =>
      Array.from({ length: node.machine.slots }, (_, slot) => {
        const position: Position = { id: this.positions.length, node, slot, queue: [], queuedSeconds: 0 };
        this.positions.push(position);
        return position;
      }),
    );
  }

  push(task: Task, position: Position): void {
    position.queue.push(task);
    position.queuedSeconds += task.estimate(position.node);
    this.queuedAt.set(task, position);
    if (task.attempts > 0) this.repeats.add(task);
    this.due.add(position.id);
  }

  remove(task: Task): void {
    const position = this.queuedAt.get(task);
    if (position === undefined) return;
    const { queue, node } = position;
    if (queue[0] === task) queue.shift();
    else queue.splice(queue.indexOf(task), 1);
    position.queuedSeconds = queue.length === 0 ? 0 : position.queuedSeconds - task.estimate(node);
    this.queuedAt.delete(task);
    this.repeats.delete(task);
  }

  dropWithdrawn(): void {
    for (const task of this.repeats) if (task.state !== 'pending') this.remove(task);
  }

  slotFreed(node: Node): void {
    for (const { id, queue } of this.byNode[node.id]) if (queue.length > 0) this.due.add(id);
  }

  /** A free slot and the first task of its queue that can start. One that waits for lost input holds nothing up. */
  take(): Placement | undefined {
    for (let id = this.due.next(0); id !== NONE; id = this.due.next(id + 1)) {
      const { node, slot, queue } = this.positions[id];
      if (!node.up || node.attempts[slot] !== undefined || queue.length === 0) {
        this.due.delete(id);
        continue;
      }
      const task = queue.find(({ startable }) => startable);
      if (task === undefined) continue;
      this.remove(task);
      return { task, node, slot };
    }
    return undefined;
  }
}
