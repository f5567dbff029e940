/** A point against its baseline, paired by replication: both met the same random numbers. */

import { type Interval, meanInterval } from '../statistics/mean-interval.ts';
import { type Moments, meanOf, momentsOf, ROUNDING, replicationsForSkew } from '../statistics/moments.ts';
import { pairedProportionInterval } from '../statistics/proportion-interval.ts';
import { ratioInterval } from '../statistics/ratio-interval.ts';
import { squareIn, unitOf } from '../statistics/scaling.ts';
import { countOf, minus, type Series } from '../statistics/series.ts';
import { type Columns, type Pairs, pairsOf } from './columns.ts';
import { usesWilson } from './needs.ts';
import type { IntervalSettings, MetricInfo, StudyDescription } from './study-description.ts';
import { type Estimate, isDoubtedAt, type PointSummary, type Stability, type Status } from './summary.ts';

export type ComparisonVerdict = 'better' | 'worse' | 'higher' | 'lower' | 'same' | 'unclear';

export interface Comparison {
  readonly n: number;
  readonly difference: number | null;
  readonly low: number | null;
  readonly high: number | null;
  readonly ratio: number | null;
  readonly ratioLow: number | null;
  readonly ratioHigh: number | null;
  readonly verdict: ComparisonVerdict;
  readonly status: Status;
}

export interface Side {
  readonly columns: Columns;
  readonly summary: PointSummary;
}

const NO_NUMBERS = { difference: null, low: null, high: null, ratio: null, ratioLow: null, ratioHigh: null };

export function verdictOfMove(direction: 'higher' | 'lower', { better }: MetricInfo): ComparisonVerdict {
  if (better === undefined || better === 'neither') return direction;
  return direction === better ? 'better' : 'worse';
}

function verdictOf(interval: Interval | undefined, rounding: number, metric: MetricInfo): ComparisonVerdict {
  if (interval === undefined || (interval.low <= rounding && interval.high >= -rounding)) return 'unclear';
  return verdictOfMove(interval.low > 0 ? 'higher' : 'lower', metric);
}

function stabilityVerdict(point: Stability, baseline: Stability): ComparisonVerdict {
  if (point === 'stable') return 'better';
  return baseline === 'stable' ? 'worse' : 'unclear';
}

function differenceInterval(
  differences: Series,
  moments: Moments,
  metric: MetricInfo,
  settings: IntervalSettings,
): Interval | undefined {
  if (moments.n < 2) return undefined;
  if (!usesWilson(metric, settings)) return meanInterval(moments, settings);
  const count = (step: number): number => countOf(differences, (value) => value === step);
  return pairedProportionInterval(count(1), count(-1), moments.n, settings.confidence);
}

/** A spread or a difference up to this size is rounding. */
export const roundingIn = (sides: readonly Estimate[]): number =>
  ROUNDING * Math.max(...sides.map((side) => Math.abs(side.mean ?? 0) + (side.sd ?? 0)));

const moves = (side: Estimate): boolean => side.method === 'exact' || (side.sd ?? 0) > roundingIn([side]);

/** Whether the normal theory behind an interval holds for these differences, or for a ratio's residuals. */
function closeToNormal(differences: Moments, sides: readonly Estimate[]): boolean {
  if (differences.sd > roundingIn(sides)) return differences.n >= replicationsForSkew(differences);
  // Pairs that move together exactly are evidence only if they move.
  return sides.every(moves);
}

/** An estimate with the mean and spread of its paired values, where the point has more replications than pairs. */
function overPairs(estimate: Estimate, values: Series, n: number): Estimate {
  if (estimate.n === n) return estimate;
  const { mean, sd } = momentsOf(values);
  return { ...estimate, mean, sd };
}

function compareValues(
  { n, x, y }: Pairs,
  estimates: readonly Estimate[],
  metric: MetricInfo,
  settings: IntervalSettings,
  statusOf: (reliable: boolean) => Status,
): Comparison {
  const sides = [overPairs(estimates[0], x, n), overPairs(estimates[1], y, n)];
  const differences = minus(x, y);
  const moments = momentsOf(differences);
  const interval = differenceInterval(differences, moments, metric, settings);
  if (!Number.isFinite(moments.mean + (interval ? interval.low + interval.high : 0))) {
    return { n, ...NO_NUMBERS, verdict: 'unclear', status: statusOf(false) };
  }
  const counted = usesWilson(metric, settings);
  const reliable = n > 1 && (counted || closeToNormal(moments, sides));
  const denominator = momentsOf(y);
  const ratio = meanOf(x) / denominator.mean + 0;
  // A sound difference does not make a sound ratio: that also needs each side's own spread, and residuals close to
  // normal. The row has one status, so an interval that would not deserve an `ok` there is left out.
  const candidate =
    n > 1 && Number.isFinite(ratio) && sides.every(moves)
      ? ratioInterval(x, y, denominator, ratio, settings)
      : undefined;
  const sound =
    candidate !== undefined && closeToNormal(candidate.residual, sides) && !(counted && candidate.residual.sd === 0);
  const ratioEnds = sound || !reliable ? candidate : undefined;
  return {
    n,
    difference: moments.mean,
    low: interval?.low ?? null,
    high: interval?.high ?? null,
    ratio: Number.isFinite(ratio) ? ratio : null,
    ratioLow: ratioEnds?.low ?? null,
    ratioHigh: ratioEnds?.high ?? null,
    verdict: moments.mean === 0 && moments.sd === 0 ? 'same' : verdictOf(interval, roundingIn(sides), metric),
    status: statusOf(reliable),
  };
}

/** `confidence` is that of this comparison's own intervals. */
export function compareMetric(
  point: Side,
  baseline: Side,
  index: number,
  study: StudyDescription,
  confidence: number,
): Comparison | undefined {
  const sides = [point, baseline].flatMap((side) => side.summary.estimates[index] ?? []);
  if (sides.length < 2) return undefined;
  const either = (status: Status): boolean => sides.some((side) => side.status === status);
  const metric = study.metrics[index];
  const values = pairsOf(point.columns.byMetric[index], baseline.columns.byMetric[index]);
  const { n } = values;
  if (either('failed')) return { n, ...NO_NUMBERS, verdict: 'unclear', status: 'failed' };
  const stabilities = metric.steadyState ? [point.summary.stability, baseline.summary.stability] : [];
  if (stabilities.includes('unstable')) {
    const verdict = stabilityVerdict(stabilities[0], stabilities[1]);
    return { n, ...NO_NUMBERS, verdict, status: either('partial') ? 'partial' : 'unstable' };
  }
  const biased = [point, baseline].some(({ columns }) => columns.abandonment !== undefined);
  if (n === 0 || biased) return { n, ...NO_NUMBERS, verdict: 'unclear', status: 'partial' };
  return compareValues(values, sides, metric, { confidence, intervalMethod: study.intervalMethod }, (reliable) => {
    if (either('partial')) return 'partial';
    if (!reliable || stabilities.includes('doubtful') || study.mismatch) return 'unreliable';
    // Each point may have had enough replications, and the pairs still be too few for one of them.
    if (sides.some((side) => isDoubtedAt(side, n) || side.doubt === 'race')) return 'unreliable';
    return either('imprecise') ? 'imprecise' : 'ok';
  });
}

/** One for each metric; undefined for an optional metric that either side lacks. */
export function compare(
  point: Side,
  baseline: Side,
  study: StudyDescription,
  confidence: number,
): (Comparison | undefined)[] {
  return study.metrics.map((_, index) => compareMetric(point, baseline, index, study, confidence));
}

/**
 * How many times as many replications independent runs would need for a difference as precise:
 * (var x + var y) / var(x - y). Undefined where the differences do not vary.
 */
export function pairingGainOf(point: Side, baseline: Side, index: number): number | undefined {
  const { x, y } = pairsOf(point.columns.byMetric[index], baseline.columns.byMetric[index]);
  const [own, other, { sd }] = [x, y, minus(x, y)].map(momentsOf);
  if (sd <= ROUNDING * (Math.abs(own.mean) + own.sd + Math.abs(other.mean) + other.sd)) return undefined;
  const unit = unitOf(sd);
  const gain = (squareIn(unit, own.sd) + squareIn(unit, other.sd)) / squareIn(unit, sd);
  return Number.isFinite(gain) ? gain : undefined;
}
