import { NONE } from './index-set.ts';
import type { Stage } from './job.ts';
import type { Node } from './node.ts';
import type { Task } from './task.ts';

/**
 * One run of a task in a slot of a node.
 *
 * @example const isBusy = (node: Node) => node.attempts.some((attempt) => attempt && !attempt.isBackup);
 */
export class Attempt {
  readonly task: Task;
  readonly stage: Stage;
  readonly node: Node;
  readonly slot: number;
  readonly start: number;
  readonly isBackup: boolean;
  /** The node holds the task's block. */
  readonly isLocal: boolean;

  // The rest is the engine's bookkeeping.
  /** Its number in the executor, which passes to a later attempt. NONE once it has ended. */
  handle = NONE;
  twin: Attempt | undefined = undefined;
  /** A backup of it has started. An attempt gets only one. */
  backedUp = false;

  constructor(task: Task, node: Node, slot: number, start: number, isBackup: boolean) {
    this.task = task;
    this.stage = task.stage;
    this.node = node;
    this.slot = slot;
    this.start = start;
    this.isBackup = isBackup;
    this.isLocal = task.hasBlockOn(node);
  }

  /** What it sends through its node's link, if it starts now. */
  get traffic(): number {
    const { task, node } = this;
    let traffic = task.netMb + (this.isLocal ? 0 : task.blockMb);
    for (const { stage, task: source, mb } of task.inputs) {
      if (source === undefined) traffic += mb * (1 - stage.shareOn(node));
      else if (stage.tasks[source].node !== node.id) traffic += mb;
    }
    return traffic;
  }

  get ended(): boolean {
    return this.handle === NONE;
  }
}
