import type { Job } from './job.ts';
import type { EngineSettings } from './parameters.ts';
import type { ClusterView } from './scheduler.ts';
import { Usage } from './usage.ts';

const JOULES_PER_KWH = 3.6e6;

/** What `Simulation.run` returns. */
export interface Outcome {
  /** When the last job ended, or `maxSimSeconds` if some did not. */
  readonly makespan: number;
  /** Those that arrived, in order. Each of their `stages` has its `usage`, `taskCount`, `readyAt` and `endedAt`. */
  readonly jobs: readonly Job[];
  /** Those that had not arrived by the horizon count too. */
  readonly unfinishedJobs: number;
  readonly usage: Usage;
  /** In J. Both are undefined unless every node has power data. */
  readonly energy: number | undefined;
  readonly dynamicEnergy: number | undefined;
  /** Rent, and the electricity of the nodes that have power data, in USD. */
  readonly cost: number;
  /** Undefined if the policy counts none. */
  readonly schedulerSteps: number | undefined;
  readonly peakSchedulerEntries: number;
}

/**
 * The price of `seconds`, rounded up to whole billing periods. A rounding error does not start another period.
 *
 * @example rent(0.5, 4000, 3600) // 1, for two hours
 */
export function rent(pricePerHour: number, seconds: number, billingSeconds: number): number {
  return (pricePerHour * Math.ceil((seconds / billingSeconds) * (1 - 1e-12)) * billingSeconds) / 3600;
}

export function outcomeOf(
  { now, cluster }: ClusterView,
  settings: EngineSettings,
  { jobs, unfinishedJobs }: Pick<Outcome, 'jobs' | 'unfinishedJobs'>,
  { base, dynamic }: { readonly base: number; readonly dynamic: number },
  overhead: { readonly steps: number | undefined; readonly peakEntries: number },
): Outcome {
  const usage = new Usage();
  for (const job of jobs) for (const stage of job.stages) usage.add(stage.usage);
  const energy = base + dynamic;
  return {
    makespan: now,
    jobs,
    unfinishedJobs,
    usage,
    energy: cluster.hasPowerData ? energy : undefined,
    dynamicEnergy: cluster.hasPowerData ? dynamic : undefined,
    cost: rent(cluster.pricePerHour, now, settings.billingSeconds) + (energy / JOULES_PER_KWH) * settings.pricePerKwh,
    schedulerSteps: overhead.steps,
    peakSchedulerEntries: overhead.peakEntries,
  };
}
