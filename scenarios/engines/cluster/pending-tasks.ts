import { IndexSet, NONE } from './index-set.ts';
import { LocalIndex } from './local-index.ts';
import type { Task } from './task.ts';

/** The pending tasks of one stage, by number and by the nodes where they are local. */
export class PendingTasks {
  /** How many of them read no block. */
  withoutBlock = 0;
  private readonly tasks: readonly Task[];
  private readonly indexes = new IndexSet();
  private readonly nodes: number;
  /** Built when it is first asked, and dropped with the last pending task unless some have come back before. */
  private local: LocalIndex | undefined = undefined;
  private repeats = false;

  constructor(tasks: readonly Task[], nodes: number) {
    this.tasks = tasks;
    this.nodes = nodes;
  }

  get size(): number {
    return this.indexes.size;
  }

  /** The lowest-numbered. */
  get first(): Task | undefined {
    return this.from(0);
  }

  /** The lowest-numbered whose index is `index` or more. */
  from(index: number): Task | undefined {
    const found = this.indexes.next(index);
    return found === NONE ? undefined : this.tasks[found];
  }

  /** The lowest-numbered that has its block on the node with this id, or prefers it. */
  localTo(node: number): Task | undefined {
    if (this.size === 0) return undefined;
    this.local ??= new LocalIndex(this.tasks, this.indexes, this.nodes);
    const found = this.local.firstAt(node);
    return found === NONE ? undefined : this.tasks[found];
  }

  add(task: Task): void {
    this.indexes.add(task.index);
    if (!task.hasBlock) this.withoutBlock++;
    if (task.attempts === 0) return;
    this.repeats = true;
    this.local?.rewind(task);
  }

  delete(task: Task): void {
    this.indexes.delete(task.index);
    if (!task.hasBlock) this.withoutBlock--;
    if (this.size === 0 && !this.repeats) this.local = undefined;
  }
}
