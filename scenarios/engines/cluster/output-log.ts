import { NONE } from './index-set.ts';
import type { Job } from './job.ts';
import type { Node } from './node.ts';
import type { Task } from './task.ts';

const JOB = 0;
const STAGE = 1;
const TASK = 2;
/** The same node's entry before this one, or NONE. */
const EARLIER = 3;
const ENTRY = 4;

/** The outputs that would vanish with their nodes. All nodes write to one log of numbers, which keeps no job in memory. */
export class OutputLog {
  private entries = new Int32Array(4 * ENTRY);
  private filled = 0;

  add(node: Node, { stage, index }: Task): void {
    const at = this.filled;
    if (at === this.entries.length) {
      const larger = new Int32Array(4 * at);
      larger.set(this.entries);
      this.entries = larger;
    }
    const { entries } = this;
    entries[at + JOB] = stage.job.id;
    entries[at + STAGE] = stage.index;
    entries[at + TASK] = index;
    entries[at + EARLIER] = node.lastOutput;
    node.lastOutput = at;
    this.filled += ENTRY;
  }

  /** Forgets the node's outputs. Gives the tasks that made them, oldest first, but for those of ended jobs. */
  erase(node: Node, jobs: readonly Job[]): Task[] {
    const { entries } = this;
    const tasks: Task[] = [];
    for (let at = node.lastOutput; at !== NONE; at = entries[at + EARLIER]) {
      const job = jobs[entries[at + JOB]];
      if (!job.ended) tasks.push(job.stages[entries[at + STAGE]].tasks[entries[at + TASK]]);
    }
    node.lastOutput = NONE;
    return tasks.reverse();
  }
}
