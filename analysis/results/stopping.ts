/**
 * When a point has had enough replications for a target precision. It is judged only at fixed sizes, on replications 0
 * to n - 1. A narrow interval alone is no reason to stop: a sample that has missed a long tail has a narrow one.
 */

import { hasNoSpread, replicationsForSkew } from '../statistics/moments.ts';
import { unitOf } from '../statistics/scaling.ts';
import type { Columns } from './columns.ts';
import { affordableNeed, type Need } from './needs.ts';
import type { Declared, Precision } from './study-description.ts';
import { type Estimate, type EstimatorSettings, isPrecise, summarise } from './summary.ts';

export type PrecisionSettings = EstimatorSettings & { readonly precision: Precision };

/** Without spread, a point runs until an event that it has not seen is rarer than the precision, or than this. */
const RAREST_EVENT = 0.01;

/** The size that is judged after `n`: half as many again. */
export const nextSize = (n: number, { max }: Precision): number => Math.min(max, Math.ceil(1.5 * n));

/** The first size that is judged and is at least `needed`, or else the last. */
export function sizeFor(needed: number, precision: Precision): number {
  let size = precision.min;
  while (size < Math.min(needed, precision.max)) size = nextSize(size, precision);
  return size;
}

/** What disturbances and heavy tails call for in the metrics that have the precision, if that is more than `min`. */
export function needBeforeStopping(point: Declared, settings: PrecisionSettings, tailWeight = 0): Need | undefined {
  const { min, max, metrics: targets } = settings.precision;
  const metrics = settings.metrics.filter(({ name }) => targets.includes(name));
  const need = affordableNeed(point, { ...settings, metrics }, max, tailWeight);
  return need && need.replications > min ? need : undefined;
}

function neededFor(estimate: Estimate, precision: Precision): number {
  const { n, mean, sd, low, high, method, skewness, enough = 0 } = estimate;
  if (method === 'exact') return 0;
  if (mean === null || sd === null || low === null || high === null) return n + 1;
  const unit = unitOf(high - low);
  const allowed = Math.max(precision.precision * Math.abs(mean), precision.absolute) / unit;
  const reach = Math.max(mean - low, high - mean) / unit;
  const forecast = reach === 0 ? 0 : (n * reach * reach) / (allowed * allowed);
  const forWidth = isPrecise(estimate, precision) ? Math.min(n, forecast) : Math.max(n + 1, forecast);
  // Only an interval that assumes a normal mean needs more than its width. Where `max` is too few for the disturbances or
  // the tails, the estimate is `unreliable` at any size.
  if (skewness === undefined || enough > precision.max) return forWidth;
  // The rule of three: n replications miss an event of chance 3 / n one time in twenty.
  if (hasNoSpread({ mean, sd })) return Math.max(forWidth, enough, 3 / Math.max(precision.precision, RAREST_EVENT));
  return Math.max(forWidth, enough, replicationsForSkew({ skewness }));
}

export interface Judgement {
  /** How many replications the point seems to need. It has had enough if that is no more than it has. */
  readonly needed: number;
  /**
   * It is not judged again before it has this many. Under a heavy tail the skewness falls between two large draws, so a
   * point that was judged at every size would stop just where it has had too few of them.
   */
  readonly least: number;
}

const NO_MORE: Judgement = { needed: 0, least: 0 };

/** Judges a point on the replications in `columns`. An unstable point, and one with a failure, would gain nothing from more. */
export function judge(
  columns: Columns,
  { unstable, fixed, disturbances }: Declared,
  settings: PrecisionSettings,
): Judgement {
  const point = { replications: columns.rows, unstable, fixed, disturbances };
  // The second start runs beside these replications, so it may or may not be in yet.
  const { stability, estimates } = summarise(point, columns, { ...settings, secondStart: undefined });
  if (stability === 'unstable') return NO_MORE;
  const targets = [...settings.metrics.keys()].filter((metric) =>
    settings.precision.metrics.includes(settings.metrics[metric].name),
  );
  if (targets.some((metric) => estimates[metric]?.status === 'failed')) return NO_MORE;
  return targets.reduce((judgement, metric) => {
    const estimate = estimates[metric];
    if (estimate === undefined) return judgement;
    const { enough = 0 } = estimate;
    return {
      needed: Math.max(judgement.needed, neededFor(estimate, settings.precision)),
      least: Math.max(judgement.least, enough > settings.precision.max ? 0 : enough),
    };
  }, NO_MORE);
}
