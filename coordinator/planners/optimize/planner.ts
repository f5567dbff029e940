/** The planner of `optimize`. At each point of the study it explores designs, races the close ones and confirms the best. */
import { seededStreams } from '../../../scenarios/kernel/index.ts';
import { InputError } from '../../../support/errors.ts';
import { counted } from '../../../support/wording.ts';
import type { Point, Refusal } from '../../points/point-table.ts';
import type { ResultReader } from '../../store/result-reader.ts';
import { type Plan, type PlannerDefinition, type Rise, riseSentences } from '../planner.ts';
import { BEST, type Optimization, searchResult } from './answer.ts';
import { conclude, confirmationOf, finalistsOf, unconfirmed } from './confirm.ts';
import { type SearchDecision, type SearchState, searchDecision, searchesSchema } from './decisions.ts';
import {
  type Choice,
  choiceAt,
  countOfDesigns,
  everyChoice,
  type Optimize,
  type SearchContext,
  valuesAt,
} from './designs.ts';
import { Evaluator, Pending } from './evaluator.ts';
import { searchesOfFormat1 } from './format-1.ts';
import { type RaceDoubts, race } from './race.ts';
import { searchAtRandom } from './random-search.ts';
import { Scorer, UNUSABLE } from './score.ts';
import { optimizeSection } from './section.ts';
import { confirmationSize, raceSizes, replicationsOfSearch } from './sizes.ts';
import { DESIGNS_FIGURE, searchView } from './view.ts';

const MAX_START_TRIES = 1000;

/** Some design that the scenario accepts. If it seems to accept none, the study is at fault. */
function firstPoint({ section: { over, starts }, points }: SearchContext, track: number): Point {
  const random = seededStreams(0)(0)('start');
  const draw = (): Choice =>
    choiceAt(
      over,
      Array.from(over, () => random.uniform()),
    );
  const few = countOfDesigns(over) <= MAX_START_TRIES;
  const choices = few ? random.shuffle(everyChoice(over)) : Array.from({ length: MAX_START_TRIES }, draw);
  const designAt = (choice: Choice): Point | Refusal => points.at(track, valuesAt(over, choice)) as Point | Refusal;
  starts[track] = choices.find((choice) => 'key' in designAt(choice)) ?? choices[0];
  const design = designAt(starts[track]);
  if ('key' in design) return design;
  throw new InputError(`${design.refused}\nThe scenario refuses every design of optimize that was put to it.`);
}

function explore(evaluator: Evaluator, { over, budget }: Optimize, scorer: Scorer): void {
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

/** Replays the search at one point of the study from its start, as far as the stored results let it go. */
export function search(context: SearchContext, results: ResultReader, track: number): Plan & SearchState {
  const { study, section: optimize, settings, points } = context;
  const scorer = new Scorer(optimize, settings.metrics);
  const evaluator = new Evaluator(context, results, track);
  const { designs, refusals } = evaluator;
  const start = optimize.starts[track];
  let conclusion = unconfirmed([{ choice: start, point: points.require(track, valuesAt(optimize.over, start)) }]);
  let confirmation = confirmationOf(optimize, settings.metrics);
  let doubts: RaceDoubts = {};
  const rises: Rise[] = [];
  try {
    explore(evaluator, optimize, scorer);
    if (designs.length === 0) evaluator.try([start]);
    const racing = raceSizes(designs, optimize, settings, study.countIsDefault);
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
  return { demands, probes, rises, designs, refusals, confirmation, ...conclusion, ...doubts };
}

export const optimizePlanner: PlannerDefinition<Optimize, { searches: SearchDecision[] }, Optimization> = {
  section: optimizeSection,
  firstPoint,
  create(context, results) {
    const { section, settings, points } = context;
    const scorer = new Scorer(section, settings.metrics);
    const plan = (track: number): Plan & SearchState => search(context, results, track);
    const decisionAt = (track: number): SearchDecision => searchDecision(plan(track), scorer);
    return {
      tracks: section.starts.length,
      adaptive: true,
      plan,
      decide: () => ({ searches: points.tracks.map(decisionAt) }),
    };
  },
  cost(context, points) {
    const { study, section, settings } = context;
    const designs = points.map((point) => ({ point }));
    const stages = [
      raceSizes(designs, section, settings, study.countIsDefault),
      confirmationSize(designs, section, settings),
    ];
    return {
      counts: points.map((point) => replicationsOfSearch(point, context)),
      kind: 'estimate',
      remarks: riseSentences(stages.flatMap(({ rises }) => rises)),
      summary: () =>
        `${counted(points.length, 'point')}, with a search of up to ${counted(section.budget, 'design')} at each.`,
    };
  },
  decisions: searchesSchema,
  decisionsOfFormat1: (context, results, index) => ({ searches: searchesOfFormat1(context, results, index) }),
  result: searchResult,
  tables: { best: BEST },
  view: searchView,
  figures: [DESIGNS_FIGURE],
};
