/** How many replications each stage of a search takes. */

import { affordableNeed, MAX_RISE, type NeedScope } from '../../../analysis/results/needs.ts';
import type { EstimatedPoint } from '../../../analysis/results/summary.ts';
import { counted } from '../../../support/wording.ts';
import type { Point } from '../../points/point-table.ts';
import type { Span } from '../../store/range-set.ts';
import { type Cost, type Rise, riseSentences } from '../planner.ts';
import { confirmationOf, MAX_FINALISTS } from './confirm.ts';
import { countOfDesigns, FIRST_LOOK, namesInGoal, type SearchContext } from './designs.ts';
import { isSmooth } from './score.ts';

/** Ten replications often hold no failure, and the design with no protection then wins. A precision's default `min` is the same. */
const FLOOR = 300;
/** The factor by which needs may lengthen a race. It is below `MAX_RISE`, since every design pays for it. */
const MAX_RACE_RISE = 10;
/** A guess at how many designs race to the end. */
const RACERS = 2;

/** A design's heavy tails are known only once it has run. */
type Entrant = { readonly point: Point; readonly latest?: EstimatedPoint };

export interface RaceSizes {
  /** No sound choice rests on fewer replications, whatever the model declares. */
  readonly floor: number;
  /** What every design gets before any is dropped. It is below the floor only if the study says so. */
  readonly first: number;
  readonly last: number;
  readonly rises: readonly Rise[];
}

/** The designs that need more than the `usual` count, and no more than `max`. */
function risesOf(designs: readonly Entrant[], { settings }: SearchContext, scope: NeedScope): Rise[] {
  return designs.flatMap(({ point, latest }) => {
    const need = affordableNeed(point.declared, settings, scope, latest?.columns.tailWeight);
    return need ? { point, usual: scope.usual, need } : [];
  });
}

const countFor = (rises: readonly Rise[], usual: number): number =>
  rises.reduce((count, { need }) => Math.max(count, need.replications), usual);

export function raceSizes(designs: readonly Entrant[], context: SearchContext): RaceSizes {
  const { study, section, settings } = context;
  const floor = isSmooth(section, settings.metrics) ? FIRST_LOOK.count : FLOOR;
  const usual = Math.min(floor, section.longestRace);
  // A limit that the study sets does not rise.
  const max = (study.countIsDefault ? MAX_RACE_RISE : 1) * section.longestRace;
  const rises = risesOf(designs, context, { usual, max, names: namesInGoal(section) });
  return { floor, first: countFor(rises, usual), last: countFor(rises, section.longestRace), rises };
}

export function confirmationSize(finalists: readonly Entrant[], context: SearchContext): { span: Span; rises: Rise[] } {
  const { from, count } = confirmationOf(context.section, context.settings.metrics);
  const rises = risesOf(finalists, context, { usual: count, max: MAX_RISE * count });
  return { span: { from, count: countFor(rises, count) }, rises };
}

/** Estimates the replications of each search, as if its designs were all like the one in `points`. */
export function searchCost(context: SearchContext, points: readonly Point[]): Cost {
  const { budget, over, constraints } = context.section;
  const designs = Math.min(budget, countOfDesigns(over));
  const finalists = Math.min(designs, constraints.length > 0 ? MAX_FINALISTS : 1);
  const entrants = points.map((point) => ({ point }));
  return {
    counts: entrants.map((entrant) => {
      const { first, last } = raceSizes([entrant], context);
      const racing = designs > 1 ? designs * first + RACERS * (last - first) : FIRST_LOOK.count;
      return racing + finalists * confirmationSize([entrant], context).span.count;
    }),
    kind: 'estimate',
    remarks: riseSentences([...raceSizes(entrants, context).rises, ...confirmationSize(entrants, context).rises]),
    summary: () => `${counted(points.length, 'point')}, with a search of up to ${counted(budget, 'design')} at each.`,
  };
}
