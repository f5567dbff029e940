/** The planner of `optimize`. At each point of the study it explores designs, races the close ones and confirms the best. */

import type { ResultReader } from '../../store/result-reader.ts';
import type { Plan, PlannerDefinition, Rise } from '../planner.ts';
import { BEST, type Optimization, searchResult } from './answer.ts';
import { conclude, confirmationOf, finalistsOf, UNCONFIRMED } from './confirm.ts';
import { type SearchDecision, type SearchState, searchDecision, searchesSchema } from './decisions.ts';
import { type Optimize, type SearchContext, valuesAt } from './designs.ts';
import { Evaluator, Pending } from './evaluator.ts';
import { explore, firstPoint } from './explore.ts';
import { readFormat1Searches } from './format-1.ts';
import { race } from './race.ts';
import { Scorer } from './score.ts';
import { optimizeSection } from './section.ts';
import { confirmationSize, raceSizes, searchCost } from './sizes.ts';
import { DESIGNS_FIGURE, searchView } from './view.ts';

/** Replays the search at one point of the study from its start, as far as the stored results let it go. */
export function search(context: SearchContext, results: ResultReader, track: number): Plan & SearchState {
  const { section: optimize, settings, points } = context;
  const scorer = new Scorer(optimize, settings);
  const evaluator = new Evaluator(context, results, track);
  const { designs, refusals } = evaluator;
  const choice = optimize.starts[track];
  const start = { choice, point: points.require(track, valuesAt(optimize.over, choice)) };
  const confirmation = confirmationOf(optimize, settings.metrics);
  let state: SearchState = { ...UNCONFIRMED, designs, refusals, finalists: [start], confirmation };
  const rises: Rise[] = [];
  try {
    explore(evaluator, scorer);
    if (designs.length === 0) evaluator.try([choice]);
    const racing = raceSizes(designs, context);
    rises.push(...racing.rises);
    const { winner, ...doubts } = race(evaluator, scorer, racing);
    const finalists = finalistsOf(winner, designs, scorer);
    const confirming = confirmationSize(finalists, context);
    rises.push(...confirming.rises);
    state = { ...state, ...doubts, finalists, confirmation: confirming.span };
    const confirmed = evaluator.confirm(finalists, confirming.span);
    state = { ...state, ...conclude(designs, confirmed, scorer, optimize) };
    // A race that was too short may not have met the event that tells an axis's values apart.
    if (doubts.shortRace) state = { ...state, idle: [], seeminglyIdle: [...state.idle, ...state.seeminglyIdle] };
  } catch (error) {
    if (!(error instanceof Pending)) throw error;
  }
  return { ...state, demands: evaluator.demands, probes: evaluator.probes, rises };
}

export const optimizePlanner: PlannerDefinition<Optimize, { searches: SearchDecision[] }, Optimization> = {
  section: optimizeSection,
  firstPoint,
  create(context, results) {
    const { section, settings, points } = context;
    const scorer = new Scorer(section, settings);
    const plan = (track: number): Plan & SearchState => search(context, results, track);
    return {
      tracks: section.starts.length,
      adaptive: true,
      plan,
      decide: () => ({ searches: points.tracks.map((track) => searchDecision(plan(track), scorer)) }),
    };
  },
  cost: searchCost,
  decisions: searchesSchema,
  decisionsOfFormat1: (context, results, index) => ({ searches: readFormat1Searches(context, results, index) }),
  result: searchResult,
  tables: { best: BEST },
  view: searchView,
  figures: [DESIGNS_FIGURE],
};
