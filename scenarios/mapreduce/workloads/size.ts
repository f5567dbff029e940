import { exp } from '../../kernel/index.ts';
import type { MapReduceParameters } from '../parameters.ts';
import { type JobSize, mapCount, reducerCount } from './job-shape.ts';
import { swimJobs } from './swim.ts';
import { syntheticJob } from './synthetic.ts';
import { traceOf } from './trace-file.ts';

/** About one synthetic job in 300,000 is larger than this many standard deviations. */
const RARE = 4.5;

/** How large a workload is. For `synthetic` the figures are rough means, and for `apriori` the jobs are a bound. */
export interface WorkloadSize {
  readonly jobs: number;
  readonly tasks: number;
  readonly largestJobTasks: number;
  readonly lastArrival: number;
  /** In Gc. Undefined for `apriori`. */
  readonly cpu?: number;
}

export function sizeOf(params: MapReduceParameters): WorkloadSize {
  const { swim, apriori } = traceOf(params);
  const tasksOf = (job: JobSize): number => mapCount(job.inputMb, params) + reducerCount(job.shuffleMb, params);
  const cpuOf = (job: JobSize): number => params.mapCpu * job.inputMb + params.reduceCpu * job.shuffleMb;
  if (apriori !== undefined) {
    const [jobs, tasks] = [apriori.frequent.length + 1, apriori.splits.length + 1];
    return { jobs, tasks: jobs * tasks, largestJobTasks: tasks, lastArrival: 0 };
  }
  if (swim !== undefined) {
    const jobs = swimJobs(swim, params.jobs, params.swimScale);
    return {
      jobs: jobs.length,
      tasks: jobs.reduce((sum, job) => sum + tasksOf(job), 0),
      largestJobTasks: jobs.reduce((most, job) => Math.max(most, tasksOf(job)), 0),
      lastArrival: jobs.reduce((last, { arrival }) => Math.max(last, arrival), 0),
      cpu: jobs.reduce((sum, job) => sum + cpuOf(job), 0),
    };
  }
  const { jobs, inputSigma } = params;
  const mean = syntheticJob(params, 0, exp((inputSigma * inputSigma) / 2));
  return {
    jobs,
    tasks: jobs * tasksOf(mean),
    largestJobTasks: tasksOf(syntheticJob(params, 0, exp(RARE * inputSigma))),
    lastArrival: (jobs - 1) * params.meanInterarrival,
    cpu: jobs * cpuOf(mean),
  };
}
