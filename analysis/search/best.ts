/** The table `best`, and the axes and metrics that the answer of a search is given in. */
import type { Analysis } from '../results/analyse.ts';
import type { Cell, Search, StudyDescription } from '../results/study-description.ts';
import type { Status } from '../results/summary.ts';
import { defineTable, type RowOf } from '../results/table-definition.ts';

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

export const BEST = defineTable({
  applies: ({ optimization }) => Boolean(optimization),
  axes: bestAxes,
  points: ({ study, results }: Analysis) =>
    (study.optimization?.searches ?? []).map((search) => {
      const { point, estimates } = results[search.chosen];
      return {
        point: { id: point.id, values: choiceOf(study, search) },
        items: goalMetrics(study).map((at) => ({ search, metric: study.metrics[at], estimate: estimates[at] })),
      };
    }),
  columns: {
    feasible: { type: 'boolean', cell: ({ search }) => search.feasible },
    metric: { type: 'text', cell: ({ metric }) => metric.name },
    n: { type: 'integer', cell: ({ estimate }) => estimate?.n ?? 0 },
    mean: { type: 'number', cell: ({ estimate }) => estimate?.mean ?? null },
    low: { type: 'number', cell: ({ estimate }) => estimate?.low ?? null },
    high: { type: 'number', cell: ({ estimate }) => estimate?.high ?? null },
    designsTried: { type: 'integer', cell: ({ search }) => search.tried.length },
    status: { type: 'text', cell: ({ estimate }) => (estimate?.status ?? null) as Status, addedLater: true },
  },
});

/**
 * One metric of the design that a search chose. `feasible` is null while the search is unfinished, and so is a searched
 * parameter that changed no result.
 *
 * @example
 * const [objective]: BestRow[] = run.rows('best');
 */
export type BestRow = RowOf<typeof BEST>;
