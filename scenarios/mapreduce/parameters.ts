import { clusterParameters, engineParameters, schedulingParameters, seconds } from '../engines/cluster/index.ts';
import { z } from '../kernel/index.ts';
import { STRATEGY_NAMES } from './apriori/strategies/index.ts';
import { MAX_JOBS } from './workloads/swim.ts';
import { traceFile } from './workloads/trace-file.ts';

const amount = (value: number, description: string, meta: { title: string; unit?: string }, most = 1e9) =>
  z.number().min(0).max(most).default(value).describe(description).meta(meta);

export const DEFAULT_JOBS = 50;

export const parameters = z.object({
  ...schedulingParameters,
  workload: z
    .enum(['synthetic', 'swim', 'apriori'])
    .default('synthetic')
    .describe('where the jobs come from; a study that sets traceFile and leaves this out runs the file')
    .meta({ title: 'workload' }),
  traceFile: traceFile
    .optional()
    .describe('a SWIM workload, or the transactions that Apriori mines; synthetic makes no use of it')
    .meta({ title: 'trace' }),
  jobs: z
    .int()
    .min(0)
    .max(MAX_JOBS)
    .default(DEFAULT_JOBS)
    .describe('number of synthetic jobs, or of the first rows of a SWIM workload, where 0 means all')
    .meta({ title: 'jobs' }),
  meanInterarrival: seconds(30, 'mean time between jobs', 'mean gap between synthetic jobs; 0 submits all at once'),
  medianInputMb: amount(2000, 'median input of a synthetic job', { title: 'median input', unit: 'MB' }, 1e12),
  inputSigma: amount(1, "standard deviation of the logarithm of a synthetic job's input", { title: 'input spread' }, 5),
  shuffleRatio: amount(0.5, "a synthetic job's shuffle over its input", { title: 'shuffle ratio' }, 1e6),
  outputRatio: amount(0.5, "a synthetic job's output over its shuffle", { title: 'output ratio' }, 1e6),
  swimScale: amount(0.025, 'multiplies the sizes in a SWIM workload', { title: 'SWIM scale' }, 1e6),
  mapCpu: amount(0.5, 'CPU work of a synthetic or SWIM map', { title: 'map CPU', unit: 'Gc/MB' }),
  reduceCpu: amount(0.5, 'CPU work of a reducer', { title: 'reduce CPU', unit: 'Gc/MB' }),
  mbPerReducer: z
    .number()
    .min(0.001)
    .default(250)
    .describe('a job has a reducer for each this much shuffle, and at most 999')
    .meta({ title: 'shuffle per reducer', unit: 'MB' }),
  reduceSkew: amount(0, 'reducer r gets a share in proportion to r^-reduceSkew', { title: 'reducer skew' }, 100),
  passStrategy: z
    .enum(STRATEGY_NAMES)
    .default('spc')
    .describe('how many levels each Apriori job counts')
    .meta({ title: 'pass strategy' }),
  genScope: z
    .enum(['record', 'task'])
    .default('record')
    .describe('an Apriori map generates the candidates for each transaction, or once')
    .meta({ title: 'candidate generation' }),
  minSupport: z
    .number()
    .gt(0)
    .max(1)
    .default(0.65)
    .describe('share of the transactions that a frequent set is in')
    .meta({ title: 'minimum support' }),
  aprioriSplit: z
    .int()
    .min(1)
    .default(1000)
    .describe('transactions that an Apriori map reads')
    .meta({ title: 'transactions per map' }),
  countCycles: amount(500, 'CPU cycles to test one candidate against one transaction', { title: 'counting cost' }),
  genCycles: amount(200, 'CPU cycles for one join or subset test of candidates', { title: 'generation cost' }),
  fastJobSeconds: seconds(40, 'fast job', 'etdpc counts a job of at most this long as fast'),
  slowJobSeconds: seconds(60, 'slow job', 'dpc and etdpc count a job of at least this long as slow'),
  ...clusterParameters,
  ...engineParameters,
});

export type MapReduceParameters = z.output<typeof parameters>;
