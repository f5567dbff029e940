/** Ten replications cannot separate close designs, so those that may yet be the best get more. */
import { pairsOf } from '../../../analysis/columns.ts';
import { roundingIn } from '../../../analysis/comparison/comparison.ts';
import type { MetricInfo } from '../../../analysis/outline.ts';
import { meanInterval } from '../../../analysis/statistics/mean-interval.ts';
import { momentsOf, replicationsForSkew } from '../../../analysis/statistics/moments.ts';
import { minus } from '../../../analysis/statistics/series.ts';
import type { Estimate } from '../../../analysis/summary.ts';
import type { PlanPoint } from '../planner.ts';
import { type Design, FIRST_LOOK, type Laboratory } from './laboratory.ts';
import type { Scorer } from './score.ts';

/** The leader is the luckiest of many, and a design that is dropped never returns, so the test is a strict one. */
const TEST = { confidence: 0.99, intervalMethod: 'auto' } as const;
/** A design that cannot beat the leader by this share of the objective is not worth telling from it. */
const INDIFFERENCE = 0.01;

/** Ten replications often hold no failure, and the design with no protection then wins. A precision starts here too. */
const FIRST_SIZE = 300;
/** Every design races, so the last size rises by less than a count does. */
export const MOST_RACE_RISE = 10;

/** The replications that every design gets before any is dropped, unless disturbances or tails call for more. */
export const firstRaceSize = ({ smooth, objective }: Scorer, metrics: readonly MetricInfo[]): number =>
  smooth || metrics[objective].kind === 'averaged' ? FIRST_LOOK.count : FIRST_SIZE;

/**
 * The most by which a design may be better than the leader; negative if it is shown to be worse. Differences that are
 * too skewed, or all alike, may lack the event that decides, so they set no limit.
 */
function possibleGain<Point>(design: Design<Point>, leader: Design<Point>, { objective, sign }: Scorer): number {
  if (design === leader) return 0;
  const sides = [design, leader].map(({ latest }) => latest.estimates[objective] as Estimate);
  const { x, y } = pairsOf(design.latest.columns.byMetric[objective], leader.latest.columns.byMetric[objective]);
  const differences = momentsOf(minus(x, y));
  const exact = sides.every(({ method }) => method === 'exact');
  if (!exact && (differences.sd <= roundingIn(sides) || differences.n < replicationsForSkew(differences)))
    return Infinity;
  const { low, high } = meanInterval(differences, TEST);
  return sign > 0 ? -low : high;
}

/** Returns the winner, or where no design looks feasible, the nearest. Sizes double from `first` up to `most`. */
export function race<Point extends PlanPoint>(
  laboratory: Laboratory<Point>,
  scorer: Scorer,
  first: number,
  most: number,
): Design<Point> {
  const looksFeasible = ({ latest }: Design<Point>): boolean => scorer.score(latest).violation === 0;
  const extend = (designs: readonly Design<Point>[], count: number): void => {
    const measurements = laboratory.measure(designs, { from: 0, count });
    for (const [at, design] of designs.entries()) design.latest = measurements[at];
  };
  const usable = laboratory.designs.filter(({ latest }) => scorer.isUsable(latest));
  let count = Math.max(first, FIRST_LOOK.count);
  if (usable.length > 1 && count > FIRST_LOOK.count) extend(usable, count);
  let field = usable.filter(looksFeasible);
  while (field.length > 0) {
    const leader = scorer.best(field);
    const gains = field.map((design) => possibleGain(design, leader, scorer));
    const negligible = INDIFFERENCE * Math.abs(scorer.score(leader.latest).cost);
    if (count >= most || gains.every((gain) => gain <= negligible)) return leader;
    field = field.filter((_, at) => gains[at] >= 0);
    count = Math.min(most, 2 * count);
    extend(field, count);
    field = field.filter(looksFeasible);
    // More replications may show all the front runners to be infeasible. Those that they had beaten then start again.
    if (field.length === 0) {
      field = laboratory.designs.filter(looksFeasible);
      count = field.reduce((least, { latest }) => Math.min(least, latest.columns.rows), most);
    }
  }
  return scorer.best(laboratory.designs);
}
