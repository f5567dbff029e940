import { disturbancesOf, isDisturbed, timedJob } from '../engines/cluster/index.ts';
import { type CheckContext, exp } from '../kernel/index.ts';
import { Sizes } from './logical/sizes.ts';
import type { Node } from './logical/tree.ts';
import { metrics } from './metrics.ts';
import type { QueryParameters } from './parameters.ts';
import type { PhysicalPlan } from './physical/compiler.ts';
import { demandsOf } from './physical/demands.ts';
import type { Planned } from './planning.ts';

type Name = keyof typeof metrics;

/** These follow from the true sizes, whichever way the query is run. */
const OF_THE_DATA: readonly string[] = ['scannedMb', 'resultRows', 'maxQError'] satisfies Name[];
const OF_THE_EXECUTION: Name[] = ['queryTime', 'networkMb', 'diskMb', 'cpuSeconds', 'energy', 'cost', 'wastedSeconds'];

/**
 * In standard deviations: a chance of 1 in 10,000. Every broadcast of a filtered input can overflow, and one that is
 * rarer than this moves a mean by less than a ten-thousandth of what a fallback costs.
 */
const FARTHEST = 3.72;
const BISECTIONS = 12;

/** Birnbaum's (1942) lower bound of the chance that a standard normal draw exceeds z ≥ 0. */
const normalTail = (z: number): number =>
  ((Math.sqrt(4 + z * z) - z) / 2) * (exp((-z * z) / 2) / Math.sqrt(2 * Math.PI));

/**
 * The chance that the true rows of `input` lie on the other side of `maxRows` from its estimate. The likeliest way
 * there is for the k errors that bear on it to be equal, and their sum is normal with k times the variance of one.
 */
function chanceOfCrossing({ pushedDown, setting }: Planned, input: Node, maxRows: number, sigma: number): number {
  const estimate = setting.estimates.rows(input);
  const predicates = new Set<string>();
  new Sizes(pushedDown, (predicate) => {
    predicates.add(predicate);
    return 1;
  });
  const bearing = [...predicates].filter(
    (name) => new Sizes(pushedDown, (predicate) => (predicate === name ? 1e-9 : 1)).rows(input) !== estimate,
  );
  if (bearing.length === 0) return 0;
  const fits = estimate <= maxRows;
  const crosses = (z: number): boolean => {
    const factor = exp(((fits ? z : -z) * sigma) / Math.sqrt(bearing.length));
    return new Sizes(pushedDown, () => factor).rows(input) <= maxRows !== fits;
  };
  if (!crosses(FARTHEST)) return 0;
  let [low, high] = [0, FARTHEST];
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (low + high) / 2;
    if (crosses(middle)) high = middle;
    else low = middle;
  }
  // No selectivity exceeds 1, which rules out some combinations of errors.
  return normalTail(high) / 2;
}

/** `plan` is the estimated one. */
export function declareDisturbances(
  { params, disturbance }: CheckContext<QueryParameters>,
  planned: Planned,
  plan: PhysicalPlan,
): void {
  const { setting } = planned;
  const chances = [...plan.broadcastLimits]
    .map(([input, maxRows]) => chanceOfCrossing(planned, input, maxRows, params.estimateSigma))
    .filter((chance) => chance > 0);
  if (chances.length > 0) {
    const moved = Object.keys(metrics).filter((name) => !OF_THE_DATA.includes(name));
    disturbance('broadcasts that fare otherwise than estimated', Math.min(...chances), moved);
  }

  if (!isDisturbed(params)) return;
  const stages = plan.stages.map((stage) => ({
    groups: Array.from({ length: stage.tasks }, (_, task) => ({ ...demandsOf(stage, task, setting), count: 1 })),
    parents: stage.parents.map((parent) => plan.stages.indexOf(parent)),
  }));
  const jobs = [timedJob(stages, setting.cluster, params)];
  for (const [name, count] of disturbancesOf({ jobs }, setting.cluster, params))
    disturbance(name, count, OF_THE_EXECUTION);
}
