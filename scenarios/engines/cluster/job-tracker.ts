import { Fifo } from '../../kernel/index.ts';
import type { Cluster } from './cluster.ts';
import type { EventCalendar } from './event-calendar.ts';
import type { GuardedScheduler } from './guarded-scheduler.ts';
import { IndexSet } from './index-set.ts';
import { Job, type Stage } from './job.ts';
import { Lineage, type Recomputer } from './lineage.ts';
import { PendingTasks } from './pending-tasks.ts';
import type { RandomDraws } from './random-draws.ts';
import type { JobSpec, TaskSpec } from './specs.ts';
import type { Task, TaskState } from './task.ts';
import { TaskBuilder } from './task-builder.ts';

/** The tasks of the jobs that are in the cluster at one time. Each takes about 0.3 kB. */
export const MAX_LIVE_TASKS = 2_000_000;

const isPending = ({ state }: Task): boolean => state === 'pending';

/** What the tracker needs of the simulation around it. */
export interface TrackerContext {
  readonly calendar: EventCalendar;
  readonly cluster: Cluster;
  readonly randomDraws: RandomDraws;
  readonly jobStartup: number;
  readonly deadlineSlack: number;
  scheduler(): GuardedScheduler;
  killAttempts(task: Task): void;
}

/** The life of jobs, stages and tasks: what is ready, pending, blocked and done. It knows nothing of slots. */
export class JobTracker implements Recomputer {
  readonly jobs: Job[] = [];
  /** The ids of the jobs that have a task to start. */
  readonly runnable = new IndexSet();
  /** Submitted and not ended. */
  unfinishedJobs = 0;
  pendingTasks = 0;
  private readonly context: TrackerContext;
  private readonly calendar: EventCalendar;
  private readonly builder: TaskBuilder;
  private readonly lineage = new Lineage(this);
  private readonly stagesWithNews = new Fifo<Stage>();
  /** For each task, when its latest failure is detected. */
  private readonly detectedAt = new WeakMap<Task, number>();
  private arriving = false;
  private liveTasks = 0;

  constructor(context: TrackerContext) {
    this.context = context;
    this.calendar = context.calendar;
    this.builder = new TaskBuilder(context.cluster, context.randomDraws);
  }

  submit(spec: JobSpec): void {
    this.unfinishedJobs++;
    this.calendar.at(spec.arrival, () => {
      const deadline = spec.deadline ?? spec.arrival + this.context.deadlineSlack * this.context.jobStartup;
      const job = new Job(this.jobs.length, spec, deadline, this.adopt);
      this.jobs.push(job);
      this.arriving = true;
      spec.build(job);
      this.arriving = false;
      if (job.unendedStages === 0) this.endJob(job);
    });
  }

  /** Tells the policy of the tasks that have become pending. */
  announce(): void {
    while (this.stagesWithNews.size > 0) {
      const stage = this.stagesWithNews.shift();
      const { newlyPending = [] } = stage;
      const pending =
        newlyPending instanceof Set
          ? [...newlyPending].filter(isPending).sort((a, b) => a.index - b.index)
          : newlyPending;
      stage.newlyPending = undefined;
      if (pending.length > 0) this.context.scheduler().pending(pending);
    }
  }

  setState(task: Task, state: TaskState): void {
    const { stage } = task;
    const was = task.state;
    task.state = state;
    if (was === 'pending') {
      stage.pending.delete(task);
      this.pendingTasks--;
      if (stage.pending.size === 0) this.refresh(stage);
    } else if (state === 'pending') {
      stage.pending.add(task);
      this.pendingTasks++;
      if (stage.pending.size === 1) this.refresh(stage);
    }
  }

  succeeded(task: Task): void {
    if (task.outputMb > 0) this.lineage.stored(task);
    this.close(task);
  }

  failed(task: Task, detectedAt: number): void {
    this.detectedAt.set(task, detectedAt);
  }

  outputVanished(task: Task): void {
    this.lineage.vanished(task);
  }

  /** Makes a lost task pending, if its failure has been detected. */
  retry(task: Task): void {
    if (task.state !== 'lost' || (this.detectedAt.get(task) ?? 0) > this.calendar.now) return;
    this.lineage.setReading(task, true);
    this.setState(task, 'pending');
    const known = task.stage.newlyPending;
    this.setNewlyPending(task.stage, (known instanceof Set ? known : new Set(known)).add(task));
  }

  reopen(task: Task): void {
    this.setState(task, 'lost');
    if (task.stage.unfinished++ === 0) this.refreshConsumers(task.stage);
    this.retry(task);
  }

  withdraw(task: Task): void {
    this.context.killAttempts(task);
    this.close(task);
  }

  private setNewlyPending(stage: Stage, newlyPending: Stage['newlyPending']): void {
    if (stage.newlyPending === undefined) this.stagesWithNews.push(stage);
    stage.newlyPending = newlyPending;
  }

  private close(task: Task): void {
    const { stage } = task;
    this.setState(task, 'done');
    this.lineage.setReading(task, false);
    if (--stage.unfinished > 0) return;
    if (stage.ended) this.refreshConsumers(stage);
    else this.endStage(stage);
  }

  private readonly adopt = (stage: Stage): void => {
    const { spec, job } = stage;
    const parents = spec.parents ?? [];
    this.context.randomDraws.key(stage);
    if (typeof spec.tasks !== 'function') this.build(stage, spec.tasks);
    // A stage that is not ready yet counts as needing all the output that it might read.
    const needs = typeof spec.tasks === 'function' ? parents : stage.sources;
    for (const source of needs) this.lineage.changeReaders(source, 1);
    const delay = spec.delay ?? (this.arriving && parents.length === 0 ? this.context.jobStartup : 0);
    stage.begin = () => this.calendar.at(this.calendar.now + delay, () => this.makeReady(stage, needs));
    for (const parent of parents) {
      if (parent.job !== job) throw new Error(`${stage.name} of ${job.name} has a parent in another job`);
      if (parent.ended) continue;
      parent.children ??= [];
      parent.children.push(stage);
      stage.unendedParents++;
    }
    if (stage.unendedParents === 0) stage.begin();
  };

  private build(stage: Stage, specs: readonly TaskSpec[]): void {
    this.liveTasks += specs.length;
    if (this.liveTasks > MAX_LIVE_TASKS) {
      throw new RangeError(
        `the unfinished jobs have ${this.liveTasks} tasks at ${Math.round(this.calendar.now)} s, and the limit is ` +
          `${MAX_LIVE_TASKS}. Use less data, larger blocks or more nodes`,
      );
    }
    this.builder.build(stage, specs, this.context.scheduler());
    if (stage.job.spec.deadline === undefined) stage.job.deadline += this.context.deadlineSlack * stage.idealSeconds;
  }

  private makeReady(stage: Stage, needs: readonly Stage[]): void {
    stage.readyAt = this.calendar.now;
    if (typeof stage.spec.tasks === 'function') this.build(stage, stage.spec.tasks());
    for (const source of stage.sources) {
      if (source.job !== stage.job || !source.ended) {
        throw new Error(`${stage.name} of ${stage.job.name} reads ${source.name}, which is not among its ancestors`);
      }
      source.consumers ??= [];
      source.consumers.push(stage);
    }
    stage.pending = new PendingTasks(stage.tasks, this.context.cluster.machines.length);
    for (const task of stage.tasks) {
      this.lineage.setReading(task, true);
      task.state = 'pending';
      stage.pending.add(task);
    }
    this.pendingTasks += stage.taskCount;
    for (const source of needs) this.lineage.changeReaders(source, -1);
    this.setNewlyPending(stage, stage.tasks);
    this.refresh(stage);
    if (stage.taskCount === 0) this.endStage(stage);
  }

  private endStage(stage: Stage): void {
    const { job } = stage;
    stage.endedAt = this.calendar.now;
    this.context.scheduler().stageEnded(stage);
    for (const child of stage.children ?? []) if (--child.unendedParents === 0) child.begin?.();
    stage.spec.onEnd?.(stage);
    if (--job.unendedStages === 0) this.endJob(job);
  }

  private endJob(job: Job): void {
    job.endedAt = this.calendar.now;
    this.unfinishedJobs--;
    job.spec.onEnd?.(job);
    for (const stage of job.stages) {
      this.liveTasks -= stage.taskCount;
      stage.release();
    }
  }

  private refreshConsumers(stage: Stage): void {
    for (const consumer of stage.consumers ?? []) this.refresh(consumer);
  }

  /** Brings `blocked` and the lists of what is runnable up to date. */
  private refresh(stage: Stage): void {
    const { job } = stage;
    const { runnableStages } = job;
    stage.blocked = stage.sources.some(({ unfinished }) => unfinished > 0);
    const at = runnableStages.indexOf(stage);
    if (at >= 0 === (stage.pending.size > 0 && !stage.blocked)) return;
    if (at >= 0) runnableStages.splice(at, 1);
    else runnableStages.splice(runnableStages.findLastIndex(({ index }) => index < stage.index) + 1, 0, stage);
    if (runnableStages.length > 0) this.runnable.add(job.id);
    else this.runnable.delete(job.id);
    this.context.scheduler().jobChanged(job);
  }
}
