import { type Cluster, clusterPolicies, fifo, lwrEgs, mtdls } from '../engines/cluster/index.ts';
import { strategies } from './apriori/strategies/index.ts';
import { metrics } from './metrics.ts';
import type { MapReduceParameters } from './parameters.ts';
import { mapCount, reducerCount } from './workloads/job-shape.ts';
import { syntheticJob } from './workloads/synthetic.ts';

const isCertain = (probability: number, factor: number): boolean =>
  probability === 0 || probability === 1 || factor === 1;

/** The first job's maps are the most entries that the scheduler will hold, and their number is known. */
function peaksAtOnce(params: MapReduceParameters): boolean {
  if (params.workload === 'apriori') return params.policy !== lwrEgs;
  if (params.workload !== 'synthetic' || params.jobs > 1 || params.inputSigma > 0) return false;
  const { inputMb, shuffleMb } = syntheticJob(params, 0, 1);
  return mapCount(inputMb, params) > reducerCount(shuffleMb, params);
}

/**
 * The metrics that no chance can move at this point. Those with `steadyState` describe a run that ends, and are
 * withheld or marked where the horizon cuts one off, so only the others have to allow for that.
 */
export function fixedMetrics(params: MapReduceParameters, cluster: Cluster): string[] {
  const { workload, policy, nodeMtbf } = params;
  const nodes = cluster.machines.length;
  const noBackups = params.speculation === 'none' || nodes === 1;
  const allLocal = cluster.copies === nodes;
  const oneAtATime = workload === 'apriori' || params.jobs === 1;
  const sameSizes = workload !== 'synthetic' || params.inputSigma === 0;
  const sameArrivals = workload !== 'synthetic' || oneAtATime || params.meanInterarrival === 0;
  const sameTasks = workload === 'apriori' ? strategies[params.passStrategy].largestAlpha === undefined : sameSizes;
  // A user's policy may draw random numbers, and counts as it likes.
  const placedOnce = nodeMtbf === 0 && clusterPolicies.some((builtIn) => builtIn === policy);
  const noNoise =
    params.taskCv === 0 &&
    isCertain(params.stragglerProbability, params.stragglerSlowdown) &&
    isCertain(params.slowNodeFraction, params.slowNodeFactor);
  if (placedOnce && noNoise && allLocal && sameSizes && sameArrivals) return Object.keys(metrics);

  const unmetered = cluster.groups.every(({ machine }) => machine.type.watts === undefined);
  const isFixed: Partial<Record<keyof typeof metrics, boolean>> = {
    backups: noBackups,
    wastedSeconds: noBackups && nodeMtbf === 0,
    locality: allLocal,
    networkMb: nodes === 1,
    cost: cluster.pricePerHour === 0 && (unmetered || params.pricePerKwh === 0),
    schedulerSteps: placedOnce && sameTasks && (oneAtATime || policy === fifo || policy === mtdls),
    peakSchedulerEntries: placedOnce && peaksAtOnce(params),
    jobsRun: workload === 'apriori' && sameTasks,
    candidates: workload === 'apriori' && sameTasks,
  };
  return Object.entries(isFixed).flatMap(([name, holds]) => (holds ? name : []));
}
