/** Asks the planner what it makes of the log as it stands. */
import { plannerOf } from '../planners/choose.ts';
import type { Design } from '../planners/optimize/evaluator.ts';
import type { SearchPlan } from '../planners/optimize/planner.ts';
import type { Scorer } from '../planners/optimize/score.ts';
import { demandsOf } from '../planners/planner.ts';
import type { Decisions, SearchDecision } from '../store/decisions.ts';
import type { StoredPoints } from './stored-points.ts';

/** JSON has no infinite number. */
const finite = (value: number | null | undefined): number | null => (Number.isFinite(value) ? (value as number) : null);

function triedDesign({ choice, latest }: Design<unknown>, scorer: Scorer): SearchDecision['tried'][number] {
  const usable = scorer.isUsable(latest);
  const [first] = scorer.goal.constraints;
  const reach = usable && first !== undefined ? scorer.reach(latest, first) : undefined;
  return {
    choice,
    objective: usable ? finite(latest.estimates[scorer.objective]?.mean) : null,
    constrained: finite(first?.atMost === undefined ? reach?.low : reach?.high),
    looksFeasible: scorer.score(latest).violation === 0,
  };
}

export function searchDecision(plan: Omit<SearchPlan<unknown>, 'demands'>): SearchDecision {
  const { designs, refusals, finalists, confirmation, feasible, idle, seeminglyIdle, scorer } = plan;
  return {
    finalists: finalists.map(({ choice }) => choice),
    confirmation,
    feasible,
    tried: designs.map((design) => triedDesign(design, scorer)),
    refused: refusals.length === 0 ? undefined : { count: refusals.length, reason: refusals[0].refused },
    idle,
    seeminglyIdle,
    shortRace: plan.shortRace,
    rivals: plan.rivals,
  };
}

export function decide(points: StoredPoints): Decisions {
  const { manifest, index, own } = points;
  const planner = plannerOf(manifest, index, own, (track, choice) => points.find(track, choice));
  if (manifest.study.optimize !== undefined)
    return { searches: own.map((_, track) => searchDecision(planner.plan(track) as SearchPlan<unknown>)) };
  const counts = demandsOf(planner).map(({ count }) => count);
  return { counts: counts.every((count) => count === counts[0]) ? counts[0] : counts };
}
