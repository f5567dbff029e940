import type { Stage } from './job.ts';
import type { Task } from './task.ts';

export interface Recomputer {
  /** A finished task's vanished output is needed. */
  reopen(task: Task): void;
  /** Nothing needs the output that this task was to make again. */
  withdraw(task: Task): void;
}

/** Counts who needs each output, so that a task runs again exactly while its output is both gone and needed. */
export class Lineage {
  private readonly recomputer: Recomputer;

  constructor(recomputer: Recomputer) {
    this.recomputer = recomputer;
  }

  /** Says whether the task needs its inputs. */
  setReading(reader: Task, reading: boolean): void {
    if (reader.reading === reading) return;
    reader.reading = reading;
    const change = reading ? 1 : -1;
    for (const { stage, task } of reader.demand.inputs) {
      if (task === undefined) this.changeReaders(stage, change);
      else {
        stage.taskReaders ??= new Array<number>(stage.taskCount).fill(0);
        stage.taskReaders[task] += change;
        if (stage.vanished?.has(stage.tasks[task])) this.review(stage.tasks[task]);
      }
    }
  }

  /** Adds or removes one reader of all of the stage's output. */
  changeReaders(stage: Stage, change: 1 | -1): void {
    stage.readers += change;
    if (stage.vanished === undefined || stage.readers !== (change === 1 ? 1 : 0)) return;
    for (const task of stage.vanished) this.review(task);
  }

  stored(task: Task): void {
    task.stage.vanished?.delete(task);
    task.stage.storedMb = undefined;
  }

  vanished(task: Task): void {
    const { stage } = task;
    stage.vanished ??= new Set();
    stage.vanished.add(task);
    this.review(task);
  }

  private review(task: Task): void {
    const needed = task.stage.readers > 0 || (task.stage.taskReaders?.[task.index] ?? 0) > 0;
    if (needed && task.state === 'done') this.recomputer.reopen(task);
    else if (!needed && task.state !== 'done') this.recomputer.withdraw(task);
  }
}
