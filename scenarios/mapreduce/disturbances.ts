import {
  type Cluster,
  disturbancesOf,
  isDisturbed,
  type TimedJob,
  timedJob,
  type Workload,
} from '../engines/cluster/index.ts';
import type { CheckContext } from '../kernel/index.ts';
import { instantPasses } from './apriori/passes.ts';
import { latticeOf } from './apriori/profile.ts';
import { strategies } from './apriori/strategies/index.ts';
import type { metrics } from './metrics.ts';
import type { MapReduceParameters } from './parameters.ts';
import { mapsOfPass } from './workloads/apriori.ts';
import { type JobSize, outlineOf } from './workloads/job-shape.ts';
import { swimJobs } from './workloads/swim.ts';
import { syntheticJob } from './workloads/synthetic.ts';
import { traceOf } from './workloads/trace-file.ts';

/** The index of the last job that finds the cluster empty. No delay to a job before it moves the makespan. */
function lastToFindItEmpty(sizes: readonly JobSize[], jobs: readonly TimedJob[]): number {
  let found = 0;
  let backlogEnd = 0;
  let busyUntil = 0;
  for (const [at, { arrival }] of sizes.entries()) {
    if (arrival > busyUntil) found = at;
    backlogEnd = Math.max(backlogEnd, arrival) + jobs[at].clusterSeconds;
    busyUntil = Math.max(busyUntil, backlogEnd, arrival + jobs[at].seconds);
  }
  return found;
}

/** `last` is the part that decides the makespan, where that is the same part in every replication. */
function workloadOf(params: MapReduceParameters, cluster: Cluster): { whole: Workload; last?: Workload } {
  const { swim, apriori } = traceOf(params);
  const timed = (size: JobSize): TimedJob => timedJob(outlineOf(size, params), cluster, params);
  if (apriori !== undefined) {
    const stages = instantPasses(latticeOf(apriori), strategies[params.passStrategy]).map((pass, at) => ({
      groups: mapsOfPass(apriori, pass, params).map((task) => ({ ...task, count: 1 })),
      parents: at === 0 ? [] : [at - 1],
    }));
    return { whole: { jobs: [timedJob(stages, cluster, params)] } };
  }
  if (swim === undefined) {
    const arrivalSeconds = (params.jobs - 1) * params.meanInterarrival;
    return { whole: { jobs: [timed(syntheticJob(params, 0, 1))], copies: params.jobs, arrivalSeconds } };
  }
  const sizes = swimJobs(swim, params.jobs, params.swimScale).sort((a, b) => a.arrival - b.arrival);
  const jobs = sizes.map(timed);
  const from = (first: number): Workload => ({
    jobs: jobs.slice(first),
    arrivalSeconds: sizes[sizes.length - 1].arrival - sizes[first].arrival,
  });
  return { whole: from(0), last: from(lastToFindItEmpty(sizes, jobs)) };
}

export function declareDisturbances(
  { params, disturbance }: CheckContext<MapReduceParameters>,
  cluster: Cluster,
): void {
  if (!isDisturbed(params)) return;
  const { whole, last } = workloadOf(params, cluster);
  for (const [name, count] of disturbancesOf(whole, cluster, params)) disturbance(name, count);
  // Idle power and rent go with the makespan.
  const atTheEnd = ['makespan', 'energy', 'cost'] satisfies (keyof typeof metrics)[];
  for (const [name, count] of last ? disturbancesOf(last, cluster, params) : [])
    disturbance(`${name} among the last jobs`, count, atTheEnd);
}
