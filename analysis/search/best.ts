/** Which axes and metrics the answer of a search is given in. */
import type { Cell, Search, StudyDescription } from '../results/study-description.ts';

/** The axes that tell the searches apart. */
export const givenAxes = ({ axes, optimization }: StudyDescription): number[] =>
  [...axes.keys()].filter((axis) => !optimization?.over.includes(axis));

/** The order of the columns: what was given, then what was searched over. */
export const bestAxes = (study: StudyDescription): number[] => [
  ...givenAxes(study),
  ...(study.optimization?.over ?? []),
];

/** The chosen design's values on `bestAxes`, with no choice claimed along an idle one. */
export const choiceOf = (study: StudyDescription, { chosen, idle }: Search): Cell[] =>
  bestAxes(study).map((axis) => (idle.includes(axis) ? null : study.points[chosen].values[axis]));

/** The indexes of the objective and of each other constrained metric. */
export function goalMetrics({ metrics, optimization }: StudyDescription): number[] {
  const names = optimization ? [optimization.objective, ...optimization.constraints.map(({ metric }) => metric)] : [];
  return [...new Set(names)].map((name) => metrics.findIndex((metric) => metric.name === name));
}
