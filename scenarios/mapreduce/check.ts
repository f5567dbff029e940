import { clusterOf, lwrEgs, MAX_LIVE_TASKS } from '../engines/cluster/index.ts';
import type { CheckContext } from '../kernel/index.ts';
import { declareDisturbances } from './disturbances.ts';
import { fixedMetrics } from './fixed-metrics.ts';
import { DEFAULT_JOBS, type MapReduceParameters } from './parameters.ts';
import { sizeOf } from './workloads/size.ts';
import { traceOf } from './workloads/trace-file.ts';

const MAX_TASKS = 20_000_000;
const MAX_LWR_COMPARISONS = 5e9;
const MAX_LWR_ROWS = 1e9;

type Context = CheckContext<MapReduceParameters>;

function checkTrace({ params, refuse, warn }: Context): void {
  const { workload, traceFile, jobs, passStrategy } = params;
  const { swim, apriori } = traceOf(params);
  if (workload !== 'synthetic' && traceFile === undefined) {
    refuse(`the workload ${workload} reads a file. Set traceFile to its path`, 'workload');
  }
  if (traceFile !== undefined && traceFile.swim === undefined && traceFile.apriori === undefined) {
    refuse('traceFile could hold SWIM jobs or transactions. Set workload to swim or apriori', 'traceFile', 'workload');
  }
  if (workload === 'synthetic' && jobs === 0) refuse('jobs is 0, but the workload synthetic needs 1 or more', 'jobs');
  const rows = swim?.length ?? jobs;
  if (jobs > rows && jobs !== DEFAULT_JOBS) {
    refuse(`jobs is ${jobs}, but the workload has only ${rows}. Set jobs to 0 for all of them`, 'jobs');
  }
  if (jobs < rows && jobs === DEFAULT_JOBS) {
    warn(`only the first ${jobs} of the workload's ${rows} jobs run. Set jobs to 0 for all of them`);
  }
  const reason = apriori?.tooLarge[passStrategy];
  if (reason !== undefined) {
    refuse(
      `under ${passStrategy} at minSupport ${params.minSupport}, ${reason}. Raise minSupport, or choose another passStrategy`,
      'passStrategy',
      'minSupport',
      'traceFile',
    );
  }
  if (apriori?.frequent.length === 0) {
    warn(`no item is frequent at minSupport ${params.minSupport}, so all strategies run one job. Lower minSupport`);
  }
}

const SIZE_PARAMETERS = {
  synthetic: ['medianInputMb', 'inputSigma', 'blockMb', 'jobs'],
  swim: ['swimScale', 'blockMb', 'jobs', 'traceFile'],
  apriori: ['aprioriSplit', 'traceFile'],
} as const;

const SIZE_REMEDIES = {
  synthetic: 'Lower jobs, medianInputMb or inputSigma, or raise blockMb',
  swim: 'Lower jobs or swimScale, or raise blockMb',
  apriori: 'Raise aprioriSplit',
};

export function check(context: Context): void {
  const { params, refuse, warn, fixed } = context;
  const cluster = clusterOf(params, refuse);
  checkTrace(context);
  fixed(...fixedMetrics(params, cluster));

  const { jobs, tasks, largestJobTasks, lastArrival } = sizeOf(params);
  const tooLarge = (fault: string): never =>
    refuse(`${fault}. ${SIZE_REMEDIES[params.workload]}`, ...SIZE_PARAMETERS[params.workload]);
  if (largestJobTasks > MAX_LIVE_TASKS) {
    tooLarge(`one job can have ${largestJobTasks} tasks, and the limit is ${MAX_LIVE_TASKS}`);
  }
  if (tasks > MAX_TASKS) tooLarge(`a replication has about ${tasks} tasks, and the limit is ${MAX_TASKS}`);
  const nodes = cluster.machines.length;
  if (params.policy === lwrEgs && tasks * nodes > MAX_LWR_COMPARISONS) {
    tooLarge(`lwr-egs would weigh about ${tasks} tasks on ${nodes} nodes each, and the limit is 5e9 pairs`);
  }
  // A job takes three predictions: two when its maps are ready, and one for its reducers.
  const rows = 3 * jobs * Math.min(jobs, params.lwrHistory);
  if (params.policy === lwrEgs && rows > MAX_LWR_ROWS) {
    refuse(
      `lwr-egs would weigh up to ${rows} rows of history, and the limit is 1e9. Lower lwrHistory or jobs`,
      'lwrHistory',
      'jobs',
    );
  }
  if (lastArrival >= params.maxSimSeconds) {
    refuse(
      `the last job arrives at about ${Math.round(lastArrival)} s, and maxSimSeconds is ${params.maxSimSeconds}. ` +
        `Raise it${params.workload === 'swim' ? ', or count the submit seconds from the start of the workload' : ''}`,
      'maxSimSeconds',
      'meanInterarrival',
      'jobs',
      'traceFile',
    );
  }

  declareDisturbances(context, cluster);

  const unmetered = cluster.groups.find(({ machine }) => machine.type.watts === undefined)?.machine.type.name;
  if (params.policy === lwrEgs && unmetered !== undefined) {
    refuse(
      `lwr-egs chooses by energy, but the node type ${unmetered} has no watts. Use types that do`,
      'cluster',
      'policy',
    );
  }
  const unused = cluster.groups.find(({ machine }) => machine.slots === 0)?.machine.type.name;
  if (unused !== undefined)
    warn(`a task of ${params.taskMemoryMb} MB does not fit ${unused}, so those nodes only store blocks`);
}
