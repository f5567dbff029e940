import type { Cluster } from './cluster.ts';
import { Demand } from './demand.ts';
import type { GuardedScheduler } from './guarded-scheduler.ts';
import { IdealTimes } from './ideal-time.ts';
import { NONE } from './index-set.ts';
import type { Stage } from './job.ts';
import type { RandomDraws } from './random-draws.ts';
import type { TaskSpec } from './specs.ts';
import { Task } from './task.ts';

const readsBlock = ({ hasBlock }: Task): boolean => hasBlock;

/** Gives a stage its tasks, their blocks and its ideal time. */
export class TaskBuilder {
  private readonly cluster: Cluster;
  private readonly randomDraws: RandomDraws;
  private readonly idealTimes: IdealTimes;

  constructor(cluster: Cluster, randomDraws: RandomDraws) {
    this.cluster = cluster;
    this.randomDraws = randomDraws;
    this.idealTimes = new IdealTimes(cluster);
  }

  build(stage: Stage, specs: readonly TaskSpec[], scheduler: GuardedScheduler): void {
    const nodes = this.cluster.machines.length;
    const sources: Stage[] = [];
    let demand: Demand;
    stage.tasks = specs.map((spec, index) => {
      if (index === 0 || spec !== specs[index - 1]) {
        demand = new Demand(spec);
        const fault = demand.fault(nodes);
        if (fault !== undefined) throw new RangeError(`task ${index} of ${stage.job.name} ${stage.name} ${fault}`);
        for (const input of demand.inputs) if (!sources.includes(input.stage)) sources.push(input.stage);
      }
      stage.outputMb += demand.outputMb;
      return new Task(stage, index, demand);
    });
    stage.taskCount = stage.unfinished = specs.length;
    if (sources.length > 0) stage.sources = sources.slice();

    const hasBlocks = stage.tasks.some(readsBlock);
    if (hasBlocks) stage.blocks = new Array(specs.length * this.cluster.copies).fill(NONE);
    for (const task of stage.tasks) if (task.hasBlock) this.store(task, NONE);
    // This comes before a policy moves any block, so that all policies face the same deadlines.
    stage.idealSeconds = this.idealTimes.of(stage);
    if (!hasBlocks || scheduler.policy.placeBlocks === undefined) return;
    const readers = stage.tasks.filter(readsBlock);
    const firsts = scheduler.placeBlocks(readers);
    for (const [at, task] of readers.entries()) this.store(task, firsts[at]);
  }

  /** Puts the task's block on distinct nodes: on `first` unless that is NONE, and otherwise at random. */
  private store(task: Task, first: number): void {
    const { copies, machines } = this.cluster;
    const { blocks } = task.stage;
    const draws = this.randomDraws.ofBlock(task);
    const start = task.index * copies;
    blocks[start] = first;
    for (let at = first === NONE ? start : start + 1; at < start + copies; ) {
      blocks[at] = draws.integer(machines.length);
      if (blocks.indexOf(blocks[at], start) === at) at++;
    }
  }
}
