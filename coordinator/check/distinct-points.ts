import { distinctKeys } from '../../support/collections.ts';
import { pointKey } from '../points/identity.ts';
import type { LoadedStudy } from '../points/load.ts';

/** How many points a run computes. Those that differ only in the parameter of another policy share their results. */
export function distinctPoints({ study, scenario, policies, points }: LoadedStudy): number {
  if (study.optimize !== undefined || !policies.some(({ definition }) => definition.params)) return points.length;
  const circumstances = { code: scenario.identity, seed: study.seed, attempt: 0 };
  return distinctKeys(points, (point) => pointKey(circumstances, point)).size;
}
