import type { Node } from './node.ts';
import { PendingTasks } from './pending-tasks.ts';
import type { JobSpec, StageSpec } from './specs.ts';
import type { Task } from './task.ts';
import { Usage } from './usage.ts';

const NONE_PENDING = new PendingTasks([], 0);
const NO_TASKS: readonly Task[] = [];
const NO_STAGES: readonly Stage[] = [];
const NO_BLOCKS: number[] = [];
const RELEASED: StageSpec = { tasks: [] };

/**
 * Tasks of a job that become ready together.
 *
 * @example job.addStage({ tasks, onEnd: (stage) => times.add(stage.endedAt - stage.readyAt) });
 */
export class Stage {
  readonly job: Job;
  /** Its place among the job's stages. */
  readonly index: number;
  readonly name: string;
  readonly kind: 'map' | 'reduce' | 'other';
  /** Its output survives its nodes. */
  readonly replicated: boolean;
  readonly usage = new Usage();
  /** Empty until they are built, and again after the job's end. */
  tasks = NO_TASKS;
  taskCount = 0;
  /** The sum over its tasks. */
  outputMb = 0;
  /** How long it would take with the cluster to itself, by the estimates. */
  idealSeconds = 0;
  /** When it became ready, and when it ended. Each is NaN until then. */
  readyAt = Number.NaN;
  endedAt = Number.NaN;
  pending = NONE_PENDING;
  /** It starts nothing, because output that it reads is being made again. */
  blocked = false;

  // The rest is the engine's bookkeeping.
  spec: StageSpec;
  /** Two random words, from which the draws of its tasks are keyed. */
  taskKey = 0;
  attemptKey = 0;
  /** For each task in turn, the nodes that store its block, or as many times NONE. Empty if no task has one. */
  blocks = NO_BLOCKS;
  unfinished = 0;
  /**
   * Tasks that have become pending since the policy was last told: at first all of them, and later those that run
   * again.
   */
  newlyPending: readonly Task[] | Set<Task> | undefined = undefined;
  unendedParents = 0;
  children: Stage[] | undefined = undefined;
  /** Starts its delay. */
  begin: (() => void) | undefined = undefined;
  /** The stages that its tasks read, and the ready stages that read it. */
  sources = NO_STAGES;
  consumers: Stage[] | undefined = undefined;
  /** Unfinished tasks and unready stages that need all of its output. */
  readers = 0;
  /** By task: the unfinished tasks that name that one among their inputs. */
  taskReaders: number[] | undefined = undefined;
  /** Tasks whose output vanished with its node. */
  vanished: Set<Task> | undefined = undefined;
  /** Output by node id, from when it is first asked for until it changes. */
  storedMb: Map<number, number> | undefined = undefined;
  /** For speculation: a superset of its running tasks. Heartbeats remove the others. */
  running = NO_TASKS;

  constructor(job: Job, index: number, spec: StageSpec) {
    this.job = job;
    this.index = index;
    this.spec = spec;
    this.kind = spec.kind ?? 'other';
    this.replicated = spec.replicated ?? false;
    this.name = spec.name ?? spec.kind ?? `stage ${index}`;
  }

  get ended(): boolean {
    return !Number.isNaN(this.endedAt);
  }

  /** The share of its output that the node holds. Readers start only while all of it is there. */
  shareOn(node: Node): number {
    if (this.storedMb === undefined) {
      this.storedMb = new Map();
      for (const task of this.tasks) {
        if (task.outputMb > 0) this.storedMb.set(task.node, (this.storedMb.get(task.node) ?? 0) + task.outputMb);
      }
    }
    const stored = this.storedMb.get(node.id);
    return stored === undefined ? 0 : Math.min(1, stored / this.outputMb);
  }

  /** Frees the memory that grows with the number of tasks. */
  release(): void {
    this.tasks = NO_TASKS;
    this.spec = RELEASED;
    this.begin = this.children = this.consumers = undefined;
    this.sources = NO_STAGES;
    this.blocks = NO_BLOCKS;
    this.running = NO_TASKS;
    this.taskReaders = undefined;
    this.pending = NONE_PENDING;
    this.vanished = undefined;
    this.storedMb = undefined;
  }
}

/**
 * A job that has arrived: stages that wait for one another.
 *
 * @example
 * build(job) {
 *   const maps = job.addStage({ tasks: [{ cpu: 32, outputMb: 64 }] });
 *   job.addStage({ parents: [maps], tasks: [{ cpu: 8, inputs: [{ stage: maps, mb: 64 }] }] });
 * }
 */
export class Job {
  /** Jobs are numbered from 0 in the order of arrival. */
  readonly id: number;
  readonly arrival: number;
  readonly inputMb: number;
  readonly reducers: number;
  readonly stages: Stage[] = [];
  /** The stages that have a task to start, in order. */
  readonly runnableStages: Stage[] = [];
  deadline: number;
  /** When it ended, or NaN if it has not. */
  endedAt = Number.NaN;
  /** Its attempts that run now, backups included. */
  running = 0;

  // The rest is the engine's bookkeeping.
  readonly spec: JobSpec;
  unendedStages = 0;
  private readonly adopt: (stage: Stage) => void;

  constructor(id: number, spec: JobSpec, deadline: number, adopt: (stage: Stage) => void) {
    this.id = id;
    this.spec = spec;
    this.arrival = spec.arrival;
    this.inputMb = spec.inputMb ?? 0;
    this.reducers = spec.reducers ?? 0;
    this.deadline = deadline;
    this.adopt = adopt;
  }

  get name(): string {
    return this.spec.name ?? `job ${this.id}`;
  }

  get ended(): boolean {
    return !Number.isNaN(this.endedAt);
  }

  /** May be called at any time until the job's last stage has ended and that stage's `onEnd` has returned. */
  addStage(spec: StageSpec): Stage {
    if (this.ended) throw new Error(`${this.name} has ended, so it can take no more stages`);
    const stage = new Stage(this, this.stages.length, spec);
    this.stages.push(stage);
    this.unendedStages++;
    this.adopt(stage);
    return stage;
  }

  /** Its lowest-numbered task that can start and is local to the node. */
  localTask(node: Node): Task | undefined {
    for (const stage of this.runnableStages) {
      const task = stage.pending.localTo(node.id);
      if (task !== undefined) return task;
    }
    return undefined;
  }

  /** Its lowest-numbered task that can start. */
  firstTask(): Task | undefined {
    return this.runnableStages.length === 0 ? undefined : this.runnableStages[0].pending.first;
  }

  /** A local task if it has one, and otherwise its first. */
  taskFor(node: Node): Task | undefined {
    return this.localTask(node) ?? this.firstTask();
  }
}
