/** Why a comparison that has an interval for its difference has none for its ratio. */

import { studentCritical } from '../statistics/critical-values.ts';
import { ROUNDING } from '../statistics/moments.ts';
import type { Analysis, PointResult } from './analyse.ts';
import type { Estimate } from './summary.ts';

const isFlat = ({ method, mean, sd }: Estimate): boolean =>
  method !== 'exact' && (sd ?? 0) <= ROUNDING * Math.abs(mean ?? 0);

/** A few words for the interval's cell, or undefined if nothing is missing. `level` is the interval's confidence. */
export function ratioGap(
  { results }: Analysis,
  result: PointResult,
  metric: number,
  level: number,
): string | undefined {
  const comparison = result.comparisons?.[metric];
  if (comparison === undefined || comparison.low === null || comparison.ratioLow !== null) return undefined;
  const { n, ratio, verdict } = comparison;
  if (ratio === null) return 'baseline is 0';
  const [own, baseline] = [result, results[result.point.baseline as number]].map(
    ({ estimates }) => estimates[metric] as Estimate,
  );
  const reach = (studentCritical(level, n - 1) * (baseline.sd ?? 0)) / Math.sqrt(n);
  if (Math.abs(baseline.mean ?? 0) <= reach) return 'baseline may be 0';
  return verdict === 'same' || isFlat(own) || isFlat(baseline) ? 'no spread' : 'too skewed';
}
