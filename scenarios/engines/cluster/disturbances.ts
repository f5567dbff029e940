/** How many failures, stragglers and slow nodes a workload meets, from a rough schedule of it that errs on the short side. */
import { equivalentCount, expm1, type RareEvents, sum } from '../../kernel/index.ts';
import type { Cluster } from './cluster.ts';
import type { EngineSettings } from './parameters.ts';

/** Equal tasks, and the demands of one. */
export interface TaskGroup {
  readonly count: number;
  readonly cpu?: number;
  readonly diskMb?: number;
}

/** A stage in rough figures, for `timedJob`. */
export interface StageOutline {
  readonly groups: readonly TaskGroup[];
  /** The indexes of earlier stages. */
  readonly parents: readonly number[];
}

interface TimedStage {
  readonly groups: readonly { readonly count: number; readonly seconds: number }[];
  readonly seconds: number;
  /** The nodes that run a task of it. */
  readonly nodes: number;
}

/** A job on an otherwise empty cluster. */
export interface TimedJob {
  readonly stages: readonly TimedStage[];
  /** Along its longest chain of stages. */
  readonly seconds: number;
  /** Its tasks' time, spread over all slots. */
  readonly clusterSeconds: number;
}

/**
 * Estimates how long a job and its stages take on an empty cluster, for `disturbancesOf`.
 *
 * @example const job = timedJob([{ groups: [{ count: 100, cpu: 32 }], parents: [] }], cluster, params);
 */
export function timedJob(stages: readonly StageOutline[], cluster: Cluster, { taskStartup }: EngineSettings): TimedJob {
  const working = cluster.groups.filter(({ machine }) => machine.slots > 0);
  const nodes = sum(working.map(({ count }) => count));
  const speed = sum(working.map(({ machine, count }) => count * machine.slots * machine.speed)) / cluster.slots;
  const diskRate = sum(working.map(({ machine, count }) => count * machine.diskRate)) / nodes;
  const ends: number[] = [];
  let clusterSeconds = 0;
  const timed = stages.map((stage) => {
    const groups = stage.groups
      .filter(({ count }) => count > 0)
      .map(({ count, cpu = 0, diskMb = 0 }) => ({
        count,
        diskMb,
        seconds: taskStartup + cpu / speed + diskMb / diskRate,
      }));
    const spread = Math.max(
      sum(groups.map(({ count, seconds }) => count * seconds)) / cluster.slots,
      sum(groups.map(({ count, diskMb }) => count * diskMb)) / (nodes * diskRate),
    );
    const seconds = groups.reduce((longest, group) => Math.max(longest, group.seconds), spread);
    clusterSeconds += spread;
    ends.push(stage.parents.reduce((latest, parent) => Math.max(latest, ends[parent]), 0) + seconds);
    return { groups, seconds, nodes: Math.min(nodes, sum(groups.map(({ count }) => count))) };
  });
  return { stages: timed, seconds: ends.reduce((latest, end) => Math.max(latest, end), 0), clusterSeconds };
}

/** The jobs of a replication in rough figures, for `disturbancesOf`. */
export interface Workload {
  readonly jobs: readonly TimedJob[];
  /** Each job stands for this many. By default 1. */
  readonly copies?: number;
  /** From the first arrival to the last. By default 0. */
  readonly arrivalSeconds?: number;
}

/** Failures of nodes that are at work. Each costs the time to detect it, and part of a task. */
function failuresOf(
  { jobs, copies = 1, arrivalSeconds = 0 }: Workload,
  cluster: Cluster,
  settings: EngineSettings,
): number {
  const { nodeMtbf, repairTime, detectDelay } = settings;
  if (nodeMtbf === 0) return 0;
  const stages = jobs.flatMap((job) => job.stages);
  const busy = stages.map(({ groups, seconds, nodes }) => {
    const taskSeconds = sum(groups.map((group) => group.count * group.seconds));
    const longest = groups.reduce((most, group) => Math.max(most, group.seconds), 0);
    return { count: copies * Math.min(nodes * seconds, taskSeconds), size: detectDelay + longest / 2 };
  });
  const nodeSeconds = sum(busy.map(({ count }) => count));
  if (nodeSeconds === 0) return 0;
  // Stages that run at the same time share nodes, and a failure there counts once.
  const nodes = cluster.machines.length;
  const span = Math.max(
    arrivalSeconds + jobs.reduce((longest, job) => Math.max(longest, job.seconds), 0),
    copies * sum(jobs.map((job) => job.clusterSeconds)),
  );
  const exposed = Math.min(1, (nodes * span) / nodeSeconds) * equivalentCount(busy);
  // With long repairs, it is the first failure of each node that counts.
  return Math.max(exposed / (nodeMtbf + repairTime), -nodes * expm1(-exposed / (nodes * nodeMtbf)));
}

/** Attempts that are `factor` times slower, each with this chance, and that then hold up the end of their stage. */
function slowAttemptsOf(
  { jobs, copies = 1 }: Workload,
  chance: number,
  factor: number,
  settings: EngineSettings,
): number {
  // If nearly all are slow, the rare event is one that is not.
  const rarer = Math.min(chance, 1 - chance);
  if (rarer === 0) return 0;
  const delays: RareEvents[] = [];
  for (const stage of jobs.flatMap((job) => job.stages)) {
    for (const { count, seconds } of stage.groups) {
      const extra = (factor - 1) * (seconds - settings.taskStartup);
      const inLastWaves = extra >= stage.seconds - seconds ? 1 : extra / (stage.seconds - seconds);
      const slow = copies * count * inLastWaves * rarer;
      if (settings.speculation === 'none') delays.push({ count: slow, size: extra });
      else {
        // A backup cuts the delay short, unless it is slow too.
        const size = Math.min(extra, settings.speculationMinAge + seconds);
        delays.push({ count: slow * (1 - rarer), size }, { count: slow * rarer, size: extra });
      }
    }
  }
  return equivalentCount(delays);
}

/**
 * The name of each kind of disturbance, and how many one replication is expected to meet.
 *
 * @example for (const [name, count] of disturbancesOf({ jobs: [job] }, cluster, params)) disturbance(name, count);
 */
export function disturbancesOf(workload: Workload, cluster: Cluster, settings: EngineSettings): [string, number][] {
  const { stragglerProbability, stragglerSlowdown, slowNodeFraction, slowNodeFactor } = settings;
  const slowNodes = cluster.machines.length * Math.min(slowNodeFraction, 1 - slowNodeFraction);
  return [
    ['node failures', failuresOf(workload, cluster, settings)],
    ['stragglers', slowAttemptsOf(workload, stragglerProbability, stragglerSlowdown, settings)],
    ['slow nodes', Math.min(slowNodes, slowAttemptsOf(workload, slowNodeFraction, slowNodeFactor, settings))],
  ];
}

/**
 * Whether these settings have failures, stragglers or slow nodes.
 *
 * @example if (!isDisturbed(params)) return; // in check
 */
export const isDisturbed = ({ nodeMtbf, stragglerProbability, slowNodeFraction }: EngineSettings): boolean =>
  nodeMtbf > 0 || stragglerProbability > 0 || slowNodeFraction > 0;
