/** What each step towards the first constraint of a search costs in its objective. */

import { percent } from '../../support/wording.ts';
import { type Digest, numeric, text } from '../report/digest.ts';
import type { Constraint, Optimization, Outline, TriedDesign } from '../results/outline.ts';
import { shownCell } from '../results/point-names.ts';
import { givenAxes } from './best.ts';
import { chosenDesign } from './design-warnings.ts';

/** The designs that no other beats in both the objective and the first constraint, the safest first. */
export function frontierOf(tried: readonly TriedDesign[], { direction, constraints }: Optimization): TriedDesign[] {
  const [first] = constraints;
  // Between two bounds, neither direction is the safer.
  if (first === undefined || (first.atMost === undefined) === (first.atLeast === undefined)) return [];
  const risk = ({ constrained }: TriedDesign): number => (first.atMost === undefined ? -1 : 1) * Number(constrained);
  const cost = ({ objective }: TriedDesign): number => (direction === 'minimize' ? 1 : -1) * Number(objective);
  const frontier: TriedDesign[] = [];
  const known = tried.filter(({ objective, constrained }) => objective !== null && constrained !== null);
  for (const design of known.sort((a, b) => risk(a) - risk(b) || cost(a) - cost(b))) {
    if (frontier.length === 0 || cost(design) < cost(frontier[frontier.length - 1])) frontier.push(design);
  }
  return frontier;
}

/** What a design's `constrained` is: 'mean', or '95% bound'. */
export const constrainedQuantity = (constraint: Constraint | undefined): string =>
  constraint?.probability === undefined ? 'mean' : `${percent(constraint.probability)} bound`;

const rough = (value: number | null): string => `≈ ${Number(value?.toPrecision(3))}`;

/** Names the designs on the frontier of each search. Their numbers are the search's, and are marked as rough. */
export function frontierDigest(outline: Outline, optimization: Optimization, most: number): Digest {
  const { over, objective, constraints, searches } = optimization;
  const given = givenAxes(outline);
  const rows = searches.flatMap((search) => {
    const chosen = chosenDesign(outline, search);
    return frontierOf(search.tried, optimization).map((design) => [
      ...given.map((axis) => shownCell(outline.points[search.chosen].values[axis])),
      ...design.values.map((value, at) => (search.idle.includes(over[at]) ? 'any' : shownCell(value))),
      rough(design.constrained),
      rough(design.objective),
      `${design.looksFeasible ? 'feasible' : 'infeasible'}${design === chosen && search.feasible ? ', chosen' : ''}`,
    ]);
  });
  return {
    header: [
      ...[...given, ...over].map((axis) => text(outline.axes[axis].name)),
      numeric(`${constraints.at(0)?.metric}, ${constrainedQuantity(constraints.at(0))}`),
      numeric(`${objective}, mean`),
      text('looks'),
    ],
    rows: rows.slice(0, most),
    more: Math.max(0, rows.length - most),
  };
}
