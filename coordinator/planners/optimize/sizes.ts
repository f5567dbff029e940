/** How many replications each stage of a search takes. */

import type { EstimatorSettings } from '../../../analysis/results/estimator.ts';
import { affordableNeed, MAX_RISE } from '../../../analysis/results/needs.ts';
import type { Point } from '../../points/point-table.ts';
import type { Span } from '../../store/range-set.ts';
import type { Rise } from '../planner.ts';
import { confirmationOf, MAX_FINALISTS } from './confirm.ts';
import { countOfDesigns, type Optimize, type SearchContext } from './designs.ts';
import { FIRST_LOOK, type Measurement } from './evaluator.ts';
import { involves, isSmooth } from './score.ts';

/** Ten replications often hold no failure, and the design with no protection then wins. A precision starts here too. */
const FLOOR = 300;
/** Every design races, so the race's sizes rise by less than a count does. */
const MOST_RACE_RISE = 10;
/** A guess at how many designs race to the end. */
const RACERS = 2;

/** A design's heavy tails are known only once it has run. */
type Entrant = { readonly point: Point; readonly latest?: Measurement };

export interface RaceSizes {
  /** No sound choice rests on fewer replications, whatever the model declares. */
  readonly floor: number;
  /** What every design gets before any is dropped. It is below the floor only if the study says so. */
  readonly first: number;
  readonly last: number;
}

/** The designs that need more than the `usual` count, and no more than `most`. */
function risesOf(designs: readonly Entrant[], settings: EstimatorSettings, usual: number, most: number): Rise[] {
  return designs.flatMap(({ point, latest }) => {
    const need = affordableNeed(point.declared, settings, most, latest?.columns.tailWeight);
    return need && need.replications > usual ? { point, usual, need } : [];
  });
}

const countFor = (rises: readonly Rise[], usual: number): number =>
  rises.reduce((count, { need }) => Math.max(count, need.replications), usual);

/** With `mayRise`, the study set no limit of its own. */
export function raceSizes(
  designs: readonly Entrant[],
  optimize: Optimize,
  settings: EstimatorSettings,
  mayRise = false,
): RaceSizes & { readonly rises: Rise[] } {
  const { longestRace } = optimize;
  const floor = isSmooth(optimize, settings.metrics) ? FIRST_LOOK.count : FLOOR;
  const usual = Math.min(floor, longestRace);
  const metrics = settings.metrics.filter(({ name }) => involves(optimize, name));
  const rises = risesOf(designs, { ...settings, metrics }, usual, (mayRise ? MOST_RACE_RISE : 1) * longestRace);
  return { floor, first: countFor(rises, usual), last: countFor(rises, longestRace), rises };
}

export function confirmationSize(
  finalists: readonly Entrant[],
  optimize: Optimize,
  settings: EstimatorSettings,
): { readonly span: Span; readonly rises: Rise[] } {
  const { from, count } = confirmationOf(optimize, settings.metrics);
  const rises = risesOf(finalists, settings, count, MAX_RISE * count);
  return { span: { from, count: countFor(rises, count) }, rises };
}

/** An estimate of all the replications of one search, if its designs are like the one at `point`. */
export function replicationsOfSearch(point: Point, { study, section: optimize, settings }: SearchContext): number {
  const entrants = [{ point }];
  const designs = Math.min(optimize.budget, countOfDesigns(optimize.over));
  const finalists = Math.min(designs, optimize.constraints.length > 0 ? MAX_FINALISTS : 1);
  const { first, last } = raceSizes(entrants, optimize, settings, study.countIsDefault);
  const racing = designs > 1 ? designs * first + RACERS * (last - first) : FIRST_LOOK.count;
  return racing + finalists * confirmationSize(entrants, optimize, settings).span.count;
}
