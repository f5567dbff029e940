import type { EstimatorSettings } from '../../../analysis/results/summary.ts';
import { seededStreams } from '../../../scenarios/kernel/index.ts';
import type { Span } from '../../store/range-set.ts';
import type { Evidence, Plan, Planner, PlanPoint, Rise } from '../planner.ts';
import { type Conclusion, conclude, unconfirmed } from './conclusion.ts';
import { confirmationOf, finalistsOf } from './confirm.ts';
import { choiceAt, countOfDesigns, type DesignBook, everyChoice, type Refusal } from './designs.ts';
import { type Design, Evaluator, Pending } from './evaluator.ts';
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
  evaluator: Evaluator<Point>,
  { over, budget }: Optimize,
  scorer: Scorer,
): void {
  if (countOfDesigns(over) <= budget) return void evaluator.try(everyChoice(over));
  const terrain = {
    dimensions: over.length,
    spanned: over.filter(({ values }) => values.length > 1).length,
    scoresAt: (places: readonly number[][]) =>
      evaluator
        .try(places.map((place) => choiceAt(over, place)))
        .map((design) => (design ? scorer.score(design.first) : UNUSABLE)),
    tried: () => evaluator.designs.length,
    spent: () => evaluator.spent,
  };
  // Every point of the study, under every seed, starts from the same draws.
  searchAtRandom(terrain, seededStreams(0)(0)('search'));
}

/** Searches, races and confirms, on a track for each point of the study. With `raceMayRise`, the study set no limit. */
export function optimizePlanner<Point extends PlanPoint>(
  optimize: Optimize,
  book: DesignBook<Point>,
  evidence: Evidence,
  settings: EstimatorSettings,
  raceMayRise = false,
): Planner<Point, SearchPlan<Point>> {
  const scorer = new Scorer(optimize, settings.metrics);

  function plan(track: number): SearchPlan<Point> {
    const evaluator = new Evaluator((choice) => book(track, choice), evidence, settings, optimize.budget);
    const { designs, refusals } = evaluator;
    const start = optimize.starts[track];
    let conclusion = unconfirmed([{ choice: start, point: book(track, start) as Point }]);
    let confirmation = confirmationOf(optimize, settings.metrics);
    let doubts: RaceDoubts = {};
    const rises: Rise<Point>[] = [];
    try {
      explore(evaluator, optimize, scorer);
      if (designs.length === 0) evaluator.try([start]);
      const racing = raceSizes(designs, optimize, settings, raceMayRise);
      rises.push(...racing.rises);
      const outcome = race(evaluator, scorer, racing);
      const finalists = finalistsOf(outcome.winner, designs, scorer);
      const confirming = confirmationSize(finalists, optimize, settings);
      rises.push(...confirming.rises);
      [conclusion, confirmation, doubts] = [unconfirmed(finalists), confirming.span, outcome.doubts];
      const measurements = evaluator.confirm(finalists, confirmation);
      conclusion = conclude(designs, finalists, measurements, { optimize, scorer, settings });
      // A race that was too short may not have met the event that parts an axis's values.
      if (doubts.shortRace)
        conclusion = { ...conclusion, idle: [], seeminglyIdle: [...conclusion.idle, ...conclusion.seeminglyIdle] };
    } catch (error) {
      if (!(error instanceof Pending)) throw error;
    }
    const { demands, probes } = evaluator;
    return { demands, probes, rises, designs, refusals, confirmation, scorer, ...conclusion, ...doubts };
  }

  return { tracks: optimize.starts.length, adaptive: true, plan };
}
