/** The estimates of one point, and how far each can be trusted. */

import { meanInterval } from '../statistics/mean-interval.ts';
import { type Moments, momentsOf, ROUNDING, replicationsForSkew } from '../statistics/moments.ts';
import { shareInterval } from '../statistics/proportion-interval.ts';
import { SMALLEST_NORMAL } from '../statistics/scaling.ts';
import { countOf } from '../statistics/series.ts';
import { type Columns, valuesOf } from './columns.ts';
import { neededForSkewedTail, needOf, usesWilson } from './needs.ts';
import { type StartFinding, startFinding } from './second-start.ts';
import type {
  Declared,
  IntervalSettings,
  MetricInfo,
  Point,
  Precision,
  StudyDescription,
} from './study-description.ts';

export type Status = 'ok' | 'partial' | 'imprecise' | 'unreliable' | 'unstable' | 'failed';
/** The statuses that cast doubt on a number. */
export const GRAVEST_FIRST: readonly Status[] = ['failed', 'partial', 'unreliable', 'imprecise'];

export type Stability = 'stable' | 'unstable' | 'doubtful';

/** Why an estimate is `unreliable`, in the order in which a report lists the reasons. */
export const DOUBTS = [
  'single', // One replication gives no interval.
  'skew', // It fails Cochran's rule.
  'no-spread', // All replications gave one value, and the model does not say that they must.
  'drift', // A growing backlog can be neither shown nor ruled out.
  'overflow', // The interval passes the largest double.
  'underflow', // The values are too small to keep their digits.
  'mismatch', // The scenario gave two answers for one replication.
  'disturbance', // There are too few replications to meet an event that the model declares.
  'tail', // There are too few for the heavy tail that the model draws from.
  'skewed-tail', // There are too few for the skewness that this tail has given the values.
  'cut-short', // The metric's `unreliableIf` was 1 in some replication.
  'start', // The scenario's second start gave another result, or none.
  'race', // The search that chose this design had too few replications.
] as const;
export type Doubt = (typeof DOUBTS)[number];

interface Numbers {
  readonly mean: number | null;
  readonly sd: number | null;
  readonly low: number | null;
  readonly high: number | null;
  readonly method: 'wilson' | 't' | 't-willink' | 'exact' | null;
  readonly doubt?: Doubt;
}

export interface Estimate extends Numbers {
  readonly n: number;
  readonly failed: number;
  readonly status: Status;
  /** How many replications the point's disturbances and heavy tails call for, if it has any that bear on this mean. */
  readonly enough?: number;
}

export interface PointSummary {
  readonly stability: Stability;
  /** One for each metric; undefined for an optional metric that the point lacks. */
  readonly estimates: readonly (Estimate | undefined)[];
  /** Absent unless the second start casts doubt on the steady state. */
  readonly start?: StartFinding;
}

/** What an estimate depends on, of a study and of a point. */
export type EstimatorSettings = Pick<
  StudyDescription,
  keyof IntervalSettings | 'metrics' | 'drift' | 'precision' | 'mismatch' | 'secondStart'
>;
type Wanted = Declared & Pick<Point, 'replications' | 'shortRace'>;

const WITHHELD: Numbers = { mean: null, sd: null, low: null, high: null, method: null };

/** Whether the replications may measure something other than what the metric names, so that more would not help. */
export const isBiased = ({ doubt }: Pick<Estimate, 'doubt'>): boolean =>
  doubt === 'cut-short' || doubt === 'start' || doubt === 'underflow';

/** Whether the model casts doubt on whatever is worked out from the first `n` of an estimate's replications. */
export const isDoubtedAt = (estimate: Estimate, n: number): boolean => isBiased(estimate) || n < (estimate.enough ?? 0);

function numbersOf(moments: Moments, metric: MetricInfo, { fixed }: Wanted, settings: IntervalSettings): Numbers {
  const { n, mean, sd } = moments;
  if (n === 1) return { mean, sd: null, low: null, high: null, method: null, doubt: 'single' };
  // A fixed value may still be summed in another order.
  const exact = metric.kind === 'constant' ? sd === 0 : sd <= ROUNDING * Math.abs(mean) && fixed?.includes(metric.name);
  if (exact) return { mean, sd, low: mean, high: mean, method: 'exact' };
  if (usesWilson(metric, settings)) {
    return { mean, sd, ...shareInterval(mean, n, settings.confidence), method: 'wilson' };
  }
  const interval = meanInterval(moments, settings);
  if (!Number.isFinite(interval.low + interval.high)) return { ...WITHHELD, doubt: 'overflow' };
  const method = settings.intervalMethod === 't' ? 't' : 't-willink';
  if (sd > 0 && Math.abs(mean) + sd < SMALLEST_NORMAL) return { mean, sd, ...interval, method, doubt: 'underflow' };
  const doubt = sd <= ROUNDING * Math.abs(mean) ? 'no-spread' : n < replicationsForSkew(moments) ? 'skew' : undefined;
  return { mean, sd, ...interval, method, doubt };
}

/** Whether an interval reaches no farther from its mean than the study allows. */
export function isPrecise({ mean, low, high }: Numbers, { precision, absolute }: Precision): boolean {
  if (mean === null || low === null || high === null) return false;
  return Math.max(mean - low, high - mean) <= Math.max(precision * Math.abs(mean), absolute);
}

function isCutShort({ unreliableIf }: MetricInfo, columns: Columns, { metrics }: EstimatorSettings): boolean {
  if (unreliableIf === undefined) return false;
  return countOf(columns.byMetric[metrics.findIndex(({ name }) => name === unreliableIf)], (value) => value === 1) > 0;
}

/** The estimate as it would stand if the point were known to be stable. */
function estimateOf(point: Wanted, columns: Columns, index: number, study: EstimatorSettings): Estimate | undefined {
  const column = columns.byMetric[index];
  const { n } = column;
  // An optional metric that only some replications give is a biased sample, just as the survivors of failures are.
  const failed = columns.rows - n;
  if (n === 0 && failed > (columns.failure?.count ?? 0)) return undefined;
  if (failed > 0) return { n, failed, ...WITHHELD, status: 'failed' };
  // So are the replications that were quick or small enough to end.
  const biased = columns.abandonment !== undefined;
  const metric = study.metrics[index];
  const moments = n === 0 || biased ? undefined : momentsOf(valuesOf(column));
  const numbers = moments === undefined ? WITHHELD : numbersOf(moments, metric, point, study);
  const restsOnNormalLaw = numbers.method === 't' || numbers.method === 't-willink';
  const need = restsOnNormalLaw ? needOf(point, metric, columns.tailWeight) : undefined;
  const forSkew = need && moments ? neededForSkewedTail(moments.skewness, columns.tailWeight) : 0;
  let { doubt } = numbers;
  if (n < forSkew) doubt = 'skewed-tail';
  if (need !== undefined && n < need.replications) doubt = need.disturbance ? 'disturbance' : 'tail';
  if (point.shortRace?.objective === metric.name) doubt = 'race';
  if (study.mismatch) doubt = 'mismatch';
  if (isCutShort(metric, columns, study)) doubt = 'cut-short';
  const { precision } = study;
  const short = precision?.metrics.includes(metric.name) && !isPrecise(numbers, precision);
  const status = n < point.replications ? 'partial' : short ? 'imprecise' : doubt ? 'unreliable' : 'ok';
  return { n, failed, ...numbers, doubt, status, enough: need && Math.max(need.replications, forSkew) };
}

function stabilityOf(
  point: Wanted,
  estimates: PointSummary['estimates'],
  { drift, metrics }: EstimatorSettings,
): Stability {
  if (point.unstable) return 'unstable';
  if (drift === undefined) return 'stable';
  const estimate = estimates[metrics.findIndex(({ name }) => name === drift.metric)];
  // A scenario leaves out an optional drift metric where there is nothing to drift, as in a batch of fixed size.
  if (estimate === undefined) return 'stable';
  const { low, high } = estimate;
  if (low !== null && low > drift.threshold) return 'unstable';
  return high !== null && high <= drift.threshold ? 'stable' : 'doubtful';
}

function doubted(estimate: Estimate, doubt: Doubt): Estimate {
  const status = estimate.status === 'ok' ? 'unreliable' : estimate.status;
  return { ...estimate, status, doubt: isBiased(estimate) ? estimate.doubt : doubt };
}

/** For a metric that is defined only in a steady state. */
function inSteadyState(estimate: Estimate, stability: Stability, start: StartFinding | undefined): Estimate {
  if (estimate.status === 'failed') return estimate;
  const finished = estimate.status !== 'partial';
  if (stability === 'unstable') {
    return { n: estimate.n, failed: 0, ...WITHHELD, status: finished ? 'unstable' : 'partial' };
  }
  if (!finished) return estimate;
  if (start !== undefined)
    return start.kind === 'unfinished' ? { ...estimate, status: 'partial' } : doubted(estimate, 'start');
  return stability === 'stable' ? estimate : doubted(estimate, estimate.n === 1 ? 'single' : 'drift');
}

export function summarise(point: Wanted, columns: Columns, study: EstimatorSettings): PointSummary {
  const { metrics, secondStart } = study;
  const estimates = metrics.map((_, index) => estimateOf(point, columns, index, study));
  const stability = stabilityOf(point, estimates, study);
  const starts = secondStart === undefined || stability === 'unstable' ? undefined : columns.starts?.();
  const start = starts && startFinding(starts, metrics, estimates);
  return {
    stability,
    start,
    estimates: estimates.map((estimate, index) => {
      if (estimate === undefined) return undefined;
      if (metrics[index].steadyState) return inSteadyState(estimate, stability, start);
      // Where there are two regimes, a metric such as a utilisation may tell them apart too.
      return start?.kind === 'differs' && start.metrics.includes(index) ? doubted(estimate, 'start') : estimate;
    }),
  };
}
