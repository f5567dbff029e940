import { PolicyGuard, type StreamSource, type Tracer } from '../../kernel/index.ts';
import { Attempt } from './attempt.ts';
import type { Cluster } from './cluster.ts';
import { EventCalendar } from './event-calendar.ts';
import { Executor } from './executor.ts';
import { GuardedScheduler } from './guarded-scheduler.ts';
import { IndexSet, NONE } from './index-set.ts';
import type { Job } from './job.ts';
import { JobTracker } from './job-tracker.ts';
import { Node } from './node.ts';
import { type Outcome, outcomeOf } from './outcome.ts';
import { OutputLog } from './output-log.ts';
import type { EngineSettings } from './parameters.ts';
import { RandomDraws } from './random-draws.ts';
import { type ClusterView, fifoScheduler, type Scheduler } from './scheduler.ts';
import type { JobSpec } from './specs.ts';
import { Speculator } from './speculation/speculator.ts';
import type { Task } from './task.ts';

/** What a `Simulation` is made from. */
export interface SimulationOptions {
  readonly cluster: Cluster;
  /** The settings that the cluster was made with. */
  readonly settings: EngineSettings;
  readonly stream: StreamSource;
  readonly trace?: Tracer;
  /** By default `fifo`. */
  readonly scheduler?: (view: ClusterView) => Scheduler;
  /** Names the `scheduler` in errors. */
  readonly policyName?: string;
  /** Multiplies the demands of every attempt. By default 1. */
  readonly runFactor?: number;
  /** For jobs that bring no deadline. By default 2. */
  readonly deadlineSlack?: number;
}

/**
 * One replication: submit jobs, then `run`.
 *
 * @example
 * const simulation = new Simulation({ cluster, settings: params, stream, trace });
 * simulation.submit({ arrival: 0, build: (job) => job.addStage({ tasks: [{ cpu: 32, blockMb: 128 }] }) });
 * const { makespan } = simulation.run();
 */
export class Simulation implements ClusterView {
  readonly cluster: Cluster;
  readonly nodes: readonly Node[];
  liveNodes: number;
  ringStart = 0;
  private readonly settings: EngineSettings;
  private readonly trace: Tracer | undefined;
  private readonly calendar = new EventCalendar();
  /** The ids of the nodes that have a free slot. */
  private readonly free = new IndexSet();
  private readonly outputs = new OutputLog();
  private readonly randomDraws: RandomDraws;
  private readonly executor: Executor;
  private readonly tracker: JobTracker;
  private readonly speculator: Speculator | undefined;
  private readonly scheduler: GuardedScheduler;
  private peakEntries = 0;

  constructor(options: SimulationOptions) {
    const { cluster, settings, stream, trace, scheduler, runFactor = 1, deadlineSlack = 2 } = options;
    if (cluster.slots === 0) throw new RangeError(`a task of ${settings.taskMemoryMb} MB fits no node`);
    const { calendar } = this;
    this.cluster = cluster;
    this.settings = settings;
    this.trace = trace;
    this.nodes = cluster.machines.map((machine, id) => new Node(id, machine));
    this.liveNodes = this.nodes.length;
    for (const node of this.nodes) if (node.hasFreeSlot) this.free.add(node.id);
    this.randomDraws = new RandomDraws(stream, settings, runFactor);
    this.executor = new Executor(calendar, cluster.machines, settings.taskStartup, trace);
    this.tracker = new JobTracker({
      calendar,
      cluster,
      randomDraws: this.randomDraws,
      jobStartup: settings.jobStartup,
      deadlineSlack,
      scheduler: () => this.scheduler,
      killAttempts: (task) => this.killAttempts(task),
    });
    this.speculator =
      settings.speculation === 'none'
        ? undefined
        : new Speculator(this, calendar, settings, ({ task }, node) => this.launch(task, node, node.freeSlot));
    const guard = new PolicyGuard('policy', options.policyName ?? (scheduler ? 'unnamed' : 'fifo'), () => calendar.now);
    this.scheduler = new GuardedScheduler(() => (scheduler ?? fifoScheduler)(this), guard, this.nodes);
    if (settings.nodeMtbf > 0) for (const node of this.nodes) this.planFailure(node, 0);
  }

  get now(): number {
    return this.calendar.now;
  }

  get runnableJobs(): number {
    return this.tracker.runnable.size;
  }

  runnableJob(after?: Job): Job | undefined {
    const id = this.tracker.runnable.next(after === undefined ? 0 : after.id + 1);
    return id === NONE ? undefined : this.tracker.jobs[id];
  }

  freeNode(after?: Node): Node | undefined {
    const id = this.free.nextInRing(after === undefined ? this.ringStart : after.id + 1);
    return id === NONE ? undefined : this.nodes[id];
  }

  wakeAt(time: number): void {
    if (!(time > this.now)) throw new RangeError(`wakeAt(time) needs a time after now (${this.now}), not ${time}`);
    this.calendar.at(time, nothing);
  }

  progress(attempt: Attempt): number {
    return this.executor.progress(attempt);
  }

  /** Before `run`, or during it for an arrival that is now or later. */
  submit(job: JobSpec): void {
    this.tracker.submit(job);
  }

  /** Runs until the last job ends, or to `maxSimSeconds`. */
  run(): Outcome {
    const { calendar, executor, tracker, settings } = this;
    while (tracker.unfinishedJobs > 0) {
      const now = Math.min(executor.nextTime, calendar.nextTime, this.nextHeartbeat());
      if (now === Infinity) this.scheduler.failAsStalled(tracker.pendingTasks);
      calendar.now = Math.min(now, settings.maxSimSeconds);
      if (now > settings.maxSimSeconds) break;
      while (executor.nextTime === now) {
        const completed = executor.runNext();
        if (completed !== undefined) this.succeed(completed);
      }
      while (calendar.nextTime === now) calendar.runNext();
      this.dispatch();
      if (executor.nextTime > now && this.nextHeartbeat() === now) this.speculator?.beat();
    }
    for (const node of this.nodes) {
      if (node.running > 0) for (const attempt of node.attempts) if (attempt) this.stop(attempt, 'cut off');
    }
    return outcomeOf(this, settings, tracker, executor.energy(settings.idleFactor), {
      steps: this.scheduler.policy.steps,
      peakEntries: this.peakEntries,
    });
  }

  private nextHeartbeat(): number {
    return this.speculator === undefined || this.free.size === 0 ? Infinity : this.speculator.nextTime;
  }

  private dispatch(): void {
    const { tracker, scheduler, free } = this;
    tracker.announce();
    this.peakEntries = Math.max(this.peakEntries, tracker.pendingTasks + (scheduler.policy.historyRows ?? 0));
    while (free.size > 0 && tracker.runnable.size > 0) {
      const placement = scheduler.next();
      if (placement === undefined) break;
      this.launch(placement.task, placement.node, placement.slot ?? placement.node.freeSlot);
    }
    this.trace?.counter('pending tasks', this.now, tracker.pendingTasks);
  }

  /** Starts an attempt, which is a backup if the task has one already. */
  private launch(task: Task, node: Node, slot: number): void {
    const { stage, attempt: original } = task;
    const attempt = new Attempt(task, node, slot, this.now, original !== undefined);
    this.executor.start(attempt, this.randomDraws.factor(task, node.id));
    node.occupy(attempt);
    this.calendar.spend(30);
    task.attempts++;
    stage.usage.attempts++;
    stage.job.running++;
    if (original === undefined) {
      task.attempt = attempt;
      this.tracker.setState(task, 'running');
    } else {
      original.twin = attempt;
      attempt.twin = original;
      original.backedUp = true;
      stage.usage.backups++;
    }
    if (!node.hasFreeSlot) this.free.delete(node.id);
    this.ringStart = node.id + 1;
    this.speculator?.started(attempt);
    this.scheduler.jobChanged(stage.job);
  }

  private stop(attempt: Attempt, outcome: 'succeeded' | 'killed' | 'died' | 'cut off'): void {
    const { task, stage, node, twin } = attempt;
    this.executor.stop(attempt, outcome);
    node.vacate(attempt);
    this.speculator?.stopped(attempt, outcome === 'succeeded');
    if (outcome === 'killed' || outcome === 'died') stage.usage.wastedSeconds += this.now - attempt.start;
    task.attempt = twin;
    if (twin !== undefined) twin.twin = undefined;
    stage.job.running--;
    this.scheduler.jobChanged(stage.job);
    this.offer(node);
  }

  private offer(node: Node): void {
    if (!node.hasFreeSlot) return;
    this.free.add(node.id);
    this.scheduler.slotFreed(node);
  }

  private killAttempts(task: Task): void {
    while (task.attempt !== undefined) this.stop(task.attempt, 'killed');
  }

  private succeed(attempt: Attempt): void {
    const { task, node } = attempt;
    const { usage, replicated } = attempt.stage;
    this.stop(attempt, 'succeeded');
    this.killAttempts(task);
    usage.wastedSeconds += task.seconds;
    task.node = node.id;
    task.seconds = this.now - attempt.start;
    node.successes++;
    usage.successes++;
    usage.successSeconds += task.seconds;
    usage.fetchedMb += task.fetchMb;
    if (task.hasBlock) usage.blockReads++;
    if (attempt.isLocal) usage.localReads++;
    if (this.settings.nodeMtbf > 0 && task.outputMb > 0 && !replicated) this.outputs.add(node, task);
    this.tracker.succeeded(task);
  }

  private planFailure(node: Node, failures: number): void {
    const { calendar, settings } = this;
    calendar.at(calendar.now + this.randomDraws.upTime(node.id, failures), () => {
      this.fail(node);
      calendar.at(calendar.now + settings.repairTime, () => {
        this.executor.setDown(node.id, false);
        node.up = true;
        this.liveNodes++;
        this.offer(node);
        this.planFailure(node, failures + 1);
      });
    });
  }

  private fail(node: Node): void {
    const { now, tracker, settings } = this;
    const detectedAt = now + settings.detectDelay;
    this.trace?.span(`node ${node.id}`, 'down', now, now + settings.repairTime);
    this.executor.setDown(node.id, true);
    node.up = false;
    this.liveNodes--;
    this.free.delete(node.id);

    const died: Task[] = [];
    for (const attempt of node.attempts) {
      if (attempt === undefined) continue;
      this.stop(attempt, 'died');
      if (attempt.task.attempt !== undefined) continue;
      tracker.setState(attempt.task, 'lost');
      died.push(attempt.task);
    }
    const vanished = this.outputs.erase(node, tracker.jobs);
    const affected = died.concat(vanished);
    for (const task of affected) tracker.failed(task, detectedAt);
    for (const task of vanished) tracker.outputVanished(task);
    this.calendar.at(detectedAt, () => {
      for (const task of affected) tracker.retry(task);
      if (this.scheduler.policy.nodeLost === undefined) return;
      // A policy with `nodeLost` places the node's share of the backlog again, which counts against the step limit.
      this.calendar.spend((30 * tracker.pendingTasks) / Math.max(1, this.liveNodes));
      this.scheduler.nodeLost(node);
    });
  }
}

function nothing(): void {}
