/** How often a design met a `probability` constraint on the confirmation's replications. */
import type { Analysis } from '../results/analyse.ts';
import { valuesOf } from '../results/columns.ts';
import type { Constraint, Optimization } from '../results/study-description.ts';
import { clopperPearsonLower } from '../statistics/clopper-pearson.ts';
import { countOf } from '../statistics/series.ts';

export interface ConstraintShare {
  readonly n: number;
  readonly share: number;
  /** The one-sided bound that must reach the constraint's probability. */
  readonly lowerBound: number;
}

/** Undefined where the point has no mean, since its replications are then no fair sample. */
export function constraintShare(
  analysis: Analysis,
  point: number,
  constraint: Constraint,
): ConstraintShare | undefined {
  const { metrics, confidence, optimization } = analysis.study;
  const { mostFinalists } = optimization as Optimization;
  const { atLeast = -Infinity, atMost = Infinity } = constraint;
  const metric = metrics.findIndex(({ name }) => name === constraint.metric);
  if (analysis.results[point].estimates[metric]?.mean == null) return undefined;
  return analysis.withSides([point], ([{ columns }]) => {
    const column = columns.byMetric[metric];
    const { n } = column;
    const met = countOf(valuesOf(column), (value) => value >= atLeast && value <= atMost);
    return { n, share: met / n, lowerBound: clopperPearsonLower(met, n, (1 - confidence) / mostFinalists) };
  });
}
