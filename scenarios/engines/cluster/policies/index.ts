import { type StreamSource, z } from '../../../kernel/index.ts';
import { seconds } from '../parameters.ts';
import type { SimulationOptions } from '../simulation.ts';
import { fair } from './fair.ts';
import { fifo } from './fifo.ts';
import { lwrEgs } from './lwr-egs.ts';
import { mtdls } from './mtdls.ts';
import { mapreducePolicy } from './policy.ts';

/** Every built-in policy. */
export const clusterPolicies = [fifo, fair, mtdls, lwrEgs];

/** `policy` and the built-in policies' own parameters, to spread into a scenario's `z.object`. */
export const schedulingParameters = {
  policy: mapreducePolicy
    .parameter(clusterPolicies, 'fifo')
    .describe('decides which task starts on which node')
    .meta({ title: 'policy' }),
  localityWait: seconds(5, 'locality wait', 'how long fair passes a job over before it gives it a remote block'),
  deadlineSlack: z
    .number()
    .min(0)
    .max(1e6)
    .default(2)
    .describe("a job's deadline is this multiple of jobStartup and its stages' ideal times, after its arrival")
    .meta({ title: 'deadline slack' }),
  deadlineMargin: z
    .number()
    .min(0)
    .max(1)
    .default(0.2)
    .describe('share of the time to the deadline that lwr-egs holds back')
    .meta({ title: 'deadline margin' }),
  lwrBandwidth: z
    .number()
    .min(1e-6)
    .default(1)
    .describe("width of the kernel in lwr-egs's regression, in natural logarithms")
    .meta({ title: 'regression bandwidth' }),
  lwrHistory: z
    .int()
    .min(0)
    .max(10_000)
    .default(200)
    .describe('finished stages of each kind that lwr-egs remembers; with under 5 it uses ideal times')
    .meta({ title: 'regression history' }),
};

/**
 * The options of a `Simulation` that `schedulingParameters` decide.
 *
 * @example new Simulation({ cluster, settings: params, stream, ...schedulingOf(params, stream) })
 */
export function schedulingOf(
  params: z.output<z.ZodObject<typeof schedulingParameters>>,
  stream: StreamSource,
): Pick<SimulationOptions, 'scheduler' | 'policyName' | 'deadlineSlack'> {
  const { policy, deadlineSlack, localityWait, deadlineMargin, lwrBandwidth, lwrHistory } = params;
  const visible = { localityWait, deadlineMargin, lwrBandwidth, lwrHistory };
  return {
    deadlineSlack,
    policyName: policy.name,
    scheduler: (view) => policy.create({ view, random: stream('policy'), params: visible }),
  };
}
