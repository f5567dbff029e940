import { affordableNeed, MAX_RISE, type Need } from '../../analysis/results/needs.ts';
import type { Declared } from '../../analysis/results/study-description.ts';
import type { EstimatorSettings } from '../../analysis/results/summary.ts';
import type { Needs } from './partners.ts';
import { type Evidence, type Planner, type PlanPoint, probesOf, type Rise } from './planner.ts';

/** What disturbances and heavy tails call for, if that is more than the `usual` count and can be afforded. */
export function needAboveDefault(
  point: Declared,
  settings: EstimatorSettings,
  usual: number,
  tailWeight = 0,
): Need | undefined {
  const need = affordableNeed(point, settings, MAX_RISE * usual, tailWeight);
  return need && need.replications > usual ? need : undefined;
}

/**
 * Gives each point the `usual` count, or more where its disturbances call for more, or the heavy tails that those
 * replications drew from. `share` adds the needs of a point's partners.
 */
export function defaultCountPlanner<Point extends PlanPoint>(
  points: readonly Point[],
  usual: number,
  evidence: Evidence,
  settings: EstimatorSettings,
  share: (needs: Needs) => Needs,
): Planner<Point> {
  const needs = points.map((point) => needAboveDefault(point, settings, usual));
  // A need grows only on successes, and those never change, so no rows are read twice.
  const settled = new Uint8Array(points.length);

  function judge(at: number): void {
    while (!settled[at]) {
      const count = needs[at]?.replications ?? usual;
      const tailWeight = evidence.tailWeight(points[at].key, { from: 0, count });
      if (tailWeight === undefined) return;
      const need = needAboveDefault(points[at], settings, usual, tailWeight);
      if (need !== undefined && need.replications > count) needs[at] = need;
      else settled[at] = 1;
    }
  }

  return {
    tracks: 1,
    adaptive: true,
    plan() {
      for (const at of points.keys()) judge(at);
      const shared = share(needs);
      const demands = points.map((point, at) => ({
        point,
        from: 0,
        count: (point.unstable ? undefined : shared[at]?.replications) ?? usual,
      }));
      const rises = needs.flatMap((need, at): Rise<Point> | [] => (need ? { point: points[at], usual, need } : []));
      return { demands, probes: probesOf(demands, settings), rises };
    },
  };
}
