/** How often a design met a `probability` constraint on the confirmation's replications. */
import type { Analysis } from '../results/analyse.ts';
import { valuesOf } from '../results/columns.ts';
import { shareOf } from '../results/estimator.ts';
import type { Constraint, Optimization } from '../results/study-description.ts';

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
  return analysis.withReplications([point], ([{ pseudoValues }]) =>
    shareOf(
      valuesOf(pseudoValues[metric]),
      (value) => value >= atLeast && value <= atMost,
      (1 - confidence) / mostFinalists,
    ),
  );
}
