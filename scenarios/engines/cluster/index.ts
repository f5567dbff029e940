/**
 * The cluster engine of `mapreduce`, `sizing` and `query`. Units are seconds, MB (10^6 bytes) and Gc (10^9 cycles).
 *
 * ```ts
 * params: z.object({ ...clusterParameters, ...engineParameters }),
 * check: ({ params, refuse }) => void clusterOf(params, refuse),
 * prepare: ({ params }) => clusterOf(params), // or new Cluster([{ type, count }], params)
 * run({ params, prepared: cluster, stream, trace }) {
 *   const simulation = new Simulation({ cluster, settings: params, stream, trace });
 *   simulation.submit({
 *     arrival: 0,
 *     build(job) {
 *       const maps = job.addStage({ tasks: new Array(8).fill({ cpu: 32, diskMb: 192, blockMb: 128, outputMb: 64 }) });
 *       job.addStage({ parents: [maps], tasks: () => [{ cpu: 64, inputs: [{ stage: maps, mb: maps.outputMb }] }] });
 *     },
 *   });
 *   return measureEngine(simulation.run());
 * }
 * ```
 *
 * - specs.ts says what a job, a stage and a task may hold, and outcome.ts and usage.ts what a run gives.
 * - A job grows while it runs: call `job.addStage` from a stage's `onEnd` or `tasks` function. For a chain of jobs,
 *   call `simulation.submit({ arrival: simulation.now, ... })` from a job's `onEnd`.
 * - `stage.tasks[i].node` is the id of the node that holds a finished task's output.
 * - Output that the next job scans is a stage with `replicated`, then tasks with `blockMb`.
 * - Every task holds `taskMemoryMb`, so a node has min(cores, ⌊memoryMb / taskMemoryMb⌋) slots.
 * - The estimate e is `machine.estimate(cpu, diskMb, netMb)`, as on `cluster.machines[0]`.
 * - Two simulations on one `stream` meet the same luck. Outside a replication, `seededStreams(1)(0)` is a stream.
 * - A run that reaches `maxSimSeconds` has `unfinishedJobs`, and its makespan is only a lower bound.
 */
export type { Attempt } from './attempt.ts';
export {
  BUNDLED_NODE_TYPES,
  MOST_CORES,
  MOST_NODES,
  type NodeGroup,
  type NodeType,
  nodeTypeNamed,
  parseCluster,
  readNodeTypes,
} from './catalogue.ts';
export { Cluster, clusterOf, Machine } from './cluster.ts';
export {
  disturbancesOf,
  isDisturbed,
  type StageOutline,
  type TimedJob,
  timedJob,
  type Workload,
} from './disturbances.ts';
export { IndexSet, NONE } from './index-set.ts';
export type { Job, Stage } from './job.ts';
export { MOST_LIVE_TASKS } from './job-tracker.ts';
export { unitLognormal } from './luck.ts';
export { engineMetrics, measureEngine, unfinishedDrift } from './metrics.ts';
export type { Node } from './node.ts';
export { type Outcome, rent } from './outcome.ts';
export {
  catalogueParameters,
  clusterParameters,
  type EngineSettings,
  engineParameters,
  seconds,
} from './parameters.ts';
export { type ClusterView, fifoScheduler, type Placement, type Scheduler } from './scheduler.ts';
export { Simulation, type SimulationOptions } from './simulation.ts';
export type { Input, JobSpec, StageSpec, TaskSpec } from './specs.ts';
export type { Task } from './task.ts';
export type { Usage } from './usage.ts';
