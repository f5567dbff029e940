import type { Basis } from '../../../analysis/results/summary.ts';
import { seededStreams } from '../../../scenarios/kernel/index.ts';
import type { Span } from '../../store/range-set.ts';
import type { Evidence, Plan, Planner, PlanPoint, Rise } from '../planner.ts';
import { type Conclusion, conclude, unconfirmed } from './conclusion.ts';
import { confirmationOf, finalistsOf } from './confirm.ts';
import { choiceAt, countOfDesigns, type DesignBook, everyChoice, type Refusal } from './designs.ts';
import { type Design, Laboratory, Pending } from './laboratory.ts';
import { type RaceDoubts, race } from './race.ts';
import { searchAtRandom } from './random-search.ts';
import { Scorer, UNUSABLE } from './score.ts';
import type { Optimize } from './section.ts';
import { confirmationSize, raceSizes } from './sizes.ts';

/** How far the search at one point of the study has come. */
export interface SearchPlan<Point> extends Plan<Point>, Conclusion<Point>, RaceDoubts {
  readonly designs: readonly Design<Point>[];
  readonly refusals: readonly Refusal[];
  readonly confirmation: Span;
  readonly scorer: Scorer;
}

function explore<Point extends PlanPoint>(
  laboratory: Laboratory<Point>,
  { over, budget }: Optimize,
  scorer: Scorer,
): void {
  if (countOfDesigns(over) <= budget) return void laboratory.try(everyChoice(over));
  const terrain = {
    dimensions: over.length,
    spanned: over.filter(({ values }) => values.length > 1).length,
    scoresAt: (places: readonly number[][]) =>
      laboratory
        .try(places.map((place) => choiceAt(over, place)))
        .map((design) => (design ? scorer.score(design.first) : UNUSABLE)),
    tried: () => laboratory.designs.length,
    spent: () => laboratory.spent,
  };
  // Every point of the study, under every seed, starts from the same draws.
  searchAtRandom(terrain, seededStreams(0)(0)('search'));
}

/** Searches, races and confirms, on a track for each point of the study. With `raceMayRise`, the study set no limit. */
export function optimizePlanner<Point extends PlanPoint>(
  optimize: Optimize,
  book: DesignBook<Point>,
  evidence: Evidence,
  basis: Basis,
  raceMayRise = false,
): Planner<Point, SearchPlan<Point>> {
  const scorer = new Scorer(optimize, basis.metrics);

  function plan(track: number): SearchPlan<Point> {
    const laboratory = new Laboratory((choice) => book(track, choice), evidence, basis, optimize.budget);
    const { designs, refusals } = laboratory;
    const start = optimize.starts[track];
    let conclusion = unconfirmed([{ choice: start, point: book(track, start) as Point }]);
    let confirmation = confirmationOf(optimize, basis.metrics);
    let doubts: RaceDoubts = {};
    const rises: Rise<Point>[] = [];
    try {
      explore(laboratory, optimize, scorer);
      if (designs.length === 0) laboratory.try([start]);
      const racing = raceSizes(designs, optimize, basis, raceMayRise);
      rises.push(...racing.rises);
      const outcome = race(laboratory, scorer, racing);
      const finalists = finalistsOf(outcome.winner, designs, scorer);
      const confirming = confirmationSize(finalists, optimize, basis);
      rises.push(...confirming.rises);
      [conclusion, confirmation, doubts] = [unconfirmed(finalists), confirming.span, outcome.doubts];
      const measurements = laboratory.confirm(finalists, confirmation);
      conclusion = conclude(designs, finalists, measurements, { optimize, scorer, basis });
      // A race that was too short may not have met the event that parts an axis's values.
      if (doubts.shortRace)
        conclusion = { ...conclusion, idle: [], seeminglyIdle: [...conclusion.idle, ...conclusion.seeminglyIdle] };
    } catch (error) {
      if (!(error instanceof Pending)) throw error;
    }
    const { demands, probes } = laboratory;
    return { demands, probes, rises, designs, refusals, confirmation, scorer, ...conclusion, ...doubts };
  }

  return { tracks: optimize.starts.length, adaptive: true, plan };
}
