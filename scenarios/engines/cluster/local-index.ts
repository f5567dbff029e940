import { type IndexSet, NONE } from './index-set.ts';
import type { Task } from './task.ts';

// An entry says that a task is local to a node. The entries of a bucket of nodes form a chain, in the order of tasks.
const NODE = 0;
const TASK = 1;
const NEXT = 2;
const ENTRY = 3;

/** The tasks of one stage by the nodes that hold their blocks, or that they prefer. Its size follows the tasks. */
export class LocalIndex {
  private readonly pending: IndexSet;
  private readonly entries: number[];
  /** Each bucket's first entry, and the one before which no task is pending. The lengths are a power of two. */
  private readonly firsts: number[];
  private readonly cursors: number[];

  constructor(tasks: readonly Task[], pending: IndexSet, nodes: number) {
    const { blocks } = tasks[0].stage;
    const copies = blocks.length / tasks.length;
    let count = blocks.length;
    for (const { demand } of tasks) if (demand.preferredNode !== NONE) count++;
    let buckets = 1;
    while (buckets < nodes && 2 * buckets < count) buckets *= 2;
    this.pending = pending;
    this.entries = new Array(count * ENTRY);
    this.firsts = new Array(buckets).fill(NONE);
    let filled = 0;
    const list = (node: number, task: number): void => {
      if (node === NONE) return;
      this.entries[filled + NODE] = node;
      this.entries[filled + TASK] = task;
      this.entries[filled + NEXT] = this.firsts[node & (buckets - 1)];
      this.firsts[node & (buckets - 1)] = filled;
      filled += ENTRY;
    };
    for (let task = tasks.length - 1; task >= 0 && count > 0; task--) {
      for (let copy = 0; copy < copies; copy++) list(blocks[task * copies + copy], task);
      list(tasks[task].demand.preferredNode, task);
    }
    this.cursors = this.firsts.slice();
  }

  /** The index of the first pending task that is local to the node, or NONE. */
  firstAt(node: number): number {
    const { entries, cursors, pending } = this;
    const bucket = node & (cursors.length - 1);
    for (let at = cursors[bucket]; at !== NONE; at = entries[at + NEXT]) {
      if (pending.has(entries[at + TASK])) {
        if (entries[at + NODE] === node) return entries[at + TASK];
      } else if (at === cursors[bucket]) cursors[bucket] = entries[at + NEXT];
    }
    return NONE;
  }

  /** The task is pending again. */
  rewind(task: Task): void {
    for (const node of [...task.holders, task.preferredNode]) {
      const bucket = node & (this.cursors.length - 1);
      this.cursors[bucket] = this.firsts[bucket];
    }
  }
}
