/** How much each sampled parameter moves a metric, among the points that agree on everything else. */

import { sumSimple } from 'simple-statistics';
import { groupBy } from '../../support/collections.ts';
import { correlationRatio, type Share, shareApart, slicesOf } from '../statistics/correlation-ratio.ts';
import { levelOfEach } from '../statistics/critical-values.ts';
import { momentsOf, ROUNDING } from '../statistics/moments.ts';
import { squareIn, unitOf } from '../statistics/scaling.ts';
import { seriesOf } from '../statistics/series.ts';
import type { Analysis } from './analyse.ts';
import type { StudyDescription } from './study-description.ts';

export const MIN_POINTS = 16;

/** The points of one copy of the sampled design, such as one policy's. */
export interface Cloud {
  /** The axes that are not sampled, on which its points agree. */
  readonly fixedAxes: readonly number[];
  readonly indexes: readonly number[];
}

export interface Effect extends Share {
  readonly axis: number;
  /** `entangled` if the share passes its noise floor, but the design cannot tell it from those of other parameters. */
  readonly evidence: 'shown' | 'entangled' | 'not shown';
}

export interface Influence {
  /** How many of the cloud's points have a mean. */
  readonly used: number;
  /** The largest first. Empty if there are too few means, or if they are all the same. */
  readonly ranking: readonly Effect[];
  /** The means' own squared standard error, as a share of the variance between them. Null with single replications. */
  readonly noise: number | null;
}

/** None unless a sampled parameter varies. */
export function cloudsOf(study: StudyDescription): Cloud[] {
  const { points, axes, sample } = study;
  if (!sample?.axes.length) return [];
  const others = [...axes.keys()].filter((axis) => !sample.axes.includes(axis));
  const groups = groupBy(points.keys(), (index) => JSON.stringify(others.map((axis) => points[index].values[axis])));
  return [...groups.values()].map((indexes) => ({ fixedAxes: others, indexes }));
}

export function influenceOf({ study, results }: Analysis, { indexes }: Cloud, metric: number): Influence {
  const known = indexes.flatMap((index) => {
    const estimate = results[index].estimates[metric];
    return estimate?.mean == null ? [] : [{ index, mean: estimate.mean, sd: estimate.sd, n: estimate.n }];
  });
  const used = known.length;
  if (used < MIN_POINTS) return { used, ranking: [], noise: null };
  const { mean, sd } = momentsOf(seriesOf(Float64Array.from(known, (point) => point.mean)));
  if (!(sd > ROUNDING * Math.abs(mean) && sd < Infinity)) return { used, ranking: [], noise: null };
  const deviations = known.map((point) => (point.mean - mean) / sd);
  const axes = study.sample?.axes ?? [];
  const slices = axes.map((axis) => slicesOf(known.map(({ index }) => study.points[index].values[axis] as number)));
  const shares = slices.map((own) => correlationRatio(own, deviations, levelOfEach(study.confidence, axes.length)));
  const passes = shares.map(({ share, noiseFloor }) => share > noiseFloor);
  const ranking = shares.map((share, at): Effect => {
    if (!passes[at]) return { axis: axes[at], ...share, evidence: 'not shown' };
    const others = slices.filter((_, other) => other !== at && passes[other]);
    const apart = shareApart(slices[at], others, deviations) > share.noiseFloor;
    return { axis: axes[at], ...share, evidence: apart ? 'shown' : 'entangled' };
  });
  const unit = unitOf(sd);
  const errors = sumSimple(known.map((point) => squareIn(unit, point.sd ?? Number.NaN) / point.n));
  return {
    used,
    ranking: ranking.sort((a, b) => b.share - a.share),
    noise: Number.isNaN(errors) ? null : errors / used / squareIn(unit, sd),
  };
}
