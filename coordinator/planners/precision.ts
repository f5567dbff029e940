import {
  type Judgement,
  judge,
  needBeforeStopping,
  nextSize,
  type PrecisionSettings,
  sizeFor,
} from '../../analysis/results/stopping.ts';
import { withColumns } from '../store/scratch.ts';
import type { Needs } from './partners.ts';
import { type Evidence, type Planner, type PlanPoint, probesOf } from './planner.ts';

/**
 * Gives each point, on a track of its own, the first of the fixed sizes at which it has had enough. It starts at the
 * size that its disturbances call for, and `share` adds those of its partners.
 */
export function precisionPlanner<Point extends PlanPoint>(
  points: readonly Point[],
  evidence: Evidence,
  settings: PrecisionSettings,
  share: (needs: Needs) => Needs,
): Planner<Point> {
  const { precision, metrics } = settings;
  const needs = points.map((point) => needBeforeStopping(point, settings));
  // Only successes ever send a point on to a larger size, and those never change, so no size is judged twice.
  const sizes = Float64Array.from(share(needs), (need, track) =>
    sizeFor(points[track].unstable ? 0 : (need?.replications ?? 0), precision),
  );
  const forecasts = sizes.map((size) => nextSize(size, precision));

  function judgeAt(track: number, count: number): Judgement {
    const point = points[track];
    const sample = evidence.sample(point.key, { from: 0, count });
    return withColumns(sample, count, metrics.length, (columns) => {
      needs[track] = needBeforeStopping(point, settings, columns.tailWeight);
      return judge(columns, point, settings);
    });
  }

  return {
    tracks: points.length,
    adaptive: true,
    plan(track) {
      const point = points[track];
      while (sizes[track] < precision.max && evidence.holds(point.key, { from: 0, count: sizes[track] })) {
        const { needed, least } = judgeAt(track, sizes[track]);
        forecasts[track] = sizeFor(needed, precision);
        if (forecasts[track] <= sizes[track]) break;
        sizes[track] = Math.max(nextSize(sizes[track], precision), sizeFor(least, precision));
      }
      const forecast = point.unstable ? undefined : { point, from: 0, count: forecasts[track] };
      const demands = [{ point, from: 0, count: sizes[track] }];
      const need = needs[track];
      return {
        demands,
        probes: probesOf(demands, settings),
        rises: need && [{ point, usual: precision.min, need }],
        forecast,
      };
    },
  };
}
