import type { Drift, Measurements, Metrics } from '../../kernel/index.ts';
import type { Outcome } from './outcome.ts';

/**
 * The metrics that every run of the engine has. `steadyState` marks what the horizon would cut short, so that it is
 * withheld where jobs do not finish.
 */
export const engineMetrics = {
  energy: {
    label: 'energy',
    description: 'drawn by all nodes from time 0 to the end; absent unless every node type has watts',
    unit: 'J',
    better: 'lower',
    optional: true,
    steadyState: true,
  },
  dynamicEnergy: {
    label: 'dynamic energy',
    description: 'the part of the energy above idle power',
    unit: 'J',
    better: 'lower',
    optional: true,
    steadyState: true,
  },
  cost: { label: 'cost', description: 'rent and electricity', unit: 'USD', better: 'lower', steadyState: true },
  networkMb: {
    label: 'network traffic',
    description: 'remote fetches and replicas, of all attempts',
    unit: 'MB',
    better: 'lower',
    steadyState: true,
  },
  wastedSeconds: {
    label: 'wasted slot time',
    description: 'time of attempts that were killed or died, or whose lost output was made again',
    unit: 's',
    better: 'lower',
    steadyState: true,
  },
  backups: { label: 'backups', description: 'speculative attempts started', better: 'neither', steadyState: true },
  unfinishedJobs: {
    label: 'unfinished jobs',
    description: 'jobs that had not ended by maxSimSeconds',
    better: 'lower',
  },
} as const satisfies Metrics;

/** For a scenario's `instability.drift`: a point is unstable if jobs are left at `maxSimSeconds`. */
export const unfinishedDrift: Drift<'unfinishedJobs'> = { metric: 'unfinishedJobs', threshold: 0 };

/**
 * The values of `engineMetrics` for one replication.
 *
 * @example return measureEngine(simulation.run());
 */
export function measureEngine(outcome: Outcome): Measurements<typeof engineMetrics> {
  const { energy, dynamicEnergy, cost, unfinishedJobs, usage } = outcome;
  return {
    ...(energy === undefined ? {} : { energy, dynamicEnergy }),
    cost,
    networkMb: usage.networkMb,
    wastedSeconds: usage.wastedSeconds,
    backups: usage.backups,
    unfinishedJobs,
  };
}
