import type { EstimatorSettings } from '../../analysis/results/summary.ts';
import type { LogIndex } from '../store/log-index.ts';
import type { Manifest } from '../store/manifest.ts';
import { holdsAll, readSample, readTailWeight } from '../store/read-sample.ts';
import { defaultCountPlanner } from './default-count.ts';
import type { DesignBook } from './optimize/designs.ts';
import { optimizePlanner, type SearchPlan } from './optimize/planner.ts';
import { type Needs, withPartners } from './partners.ts';
import { type Evidence, fixedPlanner, type Plan, type Planner, type PlanPoint, probeSpan } from './planner.ts';
import { precisionPlanner } from './precision.ts';

export function evidenceOf({ scenario }: Manifest, index: LogIndex): Evidence {
  const metrics = scenario.metrics.map(({ name }) => name);
  return {
    holds: (key, span) => holdsAll(index, key, span),
    sample: (key, span) => ({
      ...readSample(index, key, span, metrics),
      starts() {
        const probes = probeSpan(span.count);
        const [usual, second] = [0, probes.from].map((from) => readSample(index, key, { ...probes, from }, metrics));
        return { count: probes.count, usual, second };
      },
    }),
    tailWeight: (key, span) => (index.covers(key, span) ? readTailWeight(index, key, span) : undefined),
  };
}

export function estimatorSettingsOf({ study, scenario }: Manifest): EstimatorSettings {
  const { confidence, intervalMethod, replications } = study;
  const precision = typeof replications === 'number' ? undefined : replications;
  const { metrics, drift } = scenario;
  const secondStart = metrics.some(({ steadyState }) => steadyState) ? scenario.secondStart : undefined;
  return { confidence, intervalMethod, precision, metrics, drift, secondStart };
}

/** `points` are the study's own, and `designs` finds those that a search adds. It needs no scenario code. */
export function plannerOf<Point extends PlanPoint>(
  manifest: Manifest,
  index: LogIndex,
  points: readonly Point[],
  designs: DesignBook<Point>,
): Planner<Point, Plan<Point> | SearchPlan<Point>> {
  const { optimize, replications, countIsDefault } = manifest.study;
  const evidence = evidenceOf(manifest, index);
  const settings = estimatorSettingsOf(manifest);
  const share = (needs: Needs): Needs => withPartners(manifest, needs);
  if (optimize !== undefined) return optimizePlanner(optimize, designs, evidence, settings, countIsDefault);
  if (typeof replications !== 'number')
    return precisionPlanner(points, evidence, { ...settings, precision: replications }, share);
  return countIsDefault
    ? defaultCountPlanner(points, replications, evidence, settings, share)
    : fixedPlanner(points, replications, settings);
}
