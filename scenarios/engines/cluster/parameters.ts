import { file, z } from '../../kernel/index.ts';
import { readNodeTypes } from './catalogue.ts';

const MAX_SECONDS = 1e10;

/**
 * A parameter that is a time, with its default, its title and its description.
 *
 * @example params: z.object({ gap: seconds(30, 'gap', 'time between two jobs') }),
 */
export const seconds = (value: number, title: string, description: string, min = 0) =>
  z.number().min(min).max(MAX_SECONDS).default(value).describe(description).meta({ title, unit: 's' });

const share = (value: number, title: string, description: string) =>
  z.number().min(0).max(1).default(value).describe(description).meta({ title });

const degradation = (what: string) =>
  z
    .number()
    .min(0)
    .lt(1)
    .default(0)
    .describe(`share of the ${what} rate that virtualisation takes; power stays the same`)
    .meta({ title: `${what} degradation` });

const slowdown = (value: number, title: string, description: string) =>
  z.number().min(1).max(1e6).default(value).describe(description).meta({ title });

/** The parameter `nodeTypesFile`, for a scenario that builds its own `Cluster`. */
export const catalogueParameters = {
  nodeTypesFile: file({ read: readNodeTypes })
    .optional()
    .describe('a JSON catalogue of node types, in place of the bundled one')
    .meta({ title: 'node types' }),
};

/** The parameters that `clusterOf` reads beside `engineParameters`, to spread into a scenario's `z.object`. */
export const clusterParameters = {
  cluster: z
    .string()
    .max(100_000)
    .default('hp-ml110-g4:4,hp-ml110-g5:4,ibm-x3250-x3470:4,ibm-x3550-x5670:4')
    .describe('the nodes, as a list of type:count')
    .meta({ title: 'cluster' }),
  ...catalogueParameters,
};

/** The parameters of a `Simulation`, to spread into a scenario's `z.object`. */
export const engineParameters = {
  speculation: z
    .enum(['none', 'hadoop', 'late'])
    .default('none')
    .describe('the rule that starts a backup of a slow attempt')
    .meta({ title: 'speculation' }),
  blockMb: z
    .number()
    .min(0.001)
    .max(1e9)
    .default(128)
    .describe('size of a stored block, which one task reads')
    .meta({ title: 'block size', unit: 'MB' }),
  replicas: z
    .int()
    .min(1)
    .max(16)
    .default(3)
    .describe('copies of each block and of replicated output, at most one on a node')
    .meta({ title: 'replicas' }),
  taskMemoryMb: z
    .number()
    .min(0)
    .default(1000)
    .describe('memory that an attempt holds; a node runs as many attempts as its cores and its memory allow')
    .meta({ title: 'task memory', unit: 'MB' }),
  jobStartup: seconds(10, 'job start-up', "time from a job's arrival until its first stage is ready"),
  taskStartup: seconds(1, 'task start-up', 'time that an attempt holds its slot before it works'),
  cpuDegradation: degradation('CPU'),
  diskDegradation: degradation('disk'),
  netDegradation: degradation('network'),
  taskCv: z
    .number()
    .min(0)
    .max(10)
    .default(0.2)
    .describe("coefficient of variation of the lognormal factor on an attempt's demands")
    .meta({ title: 'task variation' }),
  stragglerProbability: share(0, 'straggler probability', 'chance that an attempt is a straggler'),
  stragglerSlowdown: slowdown(5, 'straggler slowdown', "factor on a straggler's demands"),
  slowNodeFraction: share(0, 'share of slow nodes', 'chance that a node is slow for a whole replication'),
  slowNodeFactor: slowdown(3, 'slow-node factor', 'factor on the demands of every attempt on a slow node'),
  nodeMtbf: seconds(0, 'node MTBF', 'mean up-time of a node; 0 means no failures'),
  repairTime: seconds(600, 'repair time', 'time that a failed node stays down'),
  detectDelay: seconds(30, 'detection delay', "time from a node's failure until its tasks are pending again"),
  maxSimSeconds: seconds(1e7, 'horizon', 'a replication stops here, and jobs that have not ended are unfinished', 1),
  heartbeat: seconds(3, 'heartbeat', 'speculation is checked at multiples of this', 0.01),
  speculationMinAge: seconds(60, 'least age for a backup', 'an attempt gets no backup before it is this old'),
  idleFactor: share(1, 'idle factor', 'share of its idle power that a node draws while it has no attempt'),
  pricePerKwh: z
    .number()
    .min(0)
    .max(1e6)
    .default(0.12)
    .describe('price of electricity')
    .meta({ title: 'electricity price', unit: 'USD/kWh' }),
  billingSeconds: seconds(1, 'billing period', 'rent is paid for a whole number of these', 0.001),
};

/** The parameters that the engine reads. `blockMb` is not one, since it is the scenario that cuts data into tasks. */
export type EngineSettings = Readonly<Omit<z.output<z.ZodObject<typeof engineParameters>>, 'blockMb'>>;
