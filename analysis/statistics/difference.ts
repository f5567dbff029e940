/** The difference between two runs' means of one metric, kept as a few numbers that give its interval at any level. */
import { type Column, pairsOf, valuesOf } from '../results/columns.ts';
import { studentCritical } from './critical-values.ts';
import { type Interval, meanInterval } from './mean-interval.ts';
import { type Moments, meanOf, momentsOf, replicationsForSkew } from './moments.ts';
import { pairedProportionInterval } from './proportion-interval.ts';
import { squareIn, unitOf } from './scaling.ts';
import { countOf, minus } from './series.ts';

export interface Difference {
  readonly test: 'paired' | 'welch';
  /** The pairs, or the replications of the smaller side. */
  readonly n: number;
  readonly before: number;
  readonly after: number;
  /** After minus before. */
  readonly estimate: number;
  /** The n from which the estimate is close enough to normal. */
  readonly forSkew: number;
  /** The side of its long tail: 1 above, -1 below, 0 for neither. */
  readonly tail: number;
  /** Undefined with too few replications to have one. */
  interval(confidence: number): Interval | undefined;
}

const exactly = (value: number): Interval => ({ low: value, high: value });

/** `kind` is the metric's. */
export function pairedDifference(before: Column, after: Column, kind?: string): Difference {
  const { n, x, y } = pairsOf(after, before);
  const differences = minus(x, y);
  const moments = momentsOf(differences);
  const common = { test: 'paired' as const, n, before: meanOf(y), after: meanOf(x), estimate: moments.mean };
  if (kind === 'proportion') {
    const [gained, lost] = [1, -1].map((step) => countOf(differences, (value) => value === step));
    return { ...common, forSkew: 0, tail: 0, interval: pairedProportionInterval.bind(null, gained, lost, n) };
  }
  return {
    ...common,
    forSkew: replicationsForSkew(moments),
    tail: Math.sign(moments.skewness),
    interval: intervalOfPairs.bind(null, moments, kind),
  };
}

function intervalOfPairs(moments: Moments, kind: string | undefined, confidence: number): Interval | undefined {
  if (moments.n > 1) return meanInterval(moments, { confidence, intervalMethod: 'auto' });
  return kind === 'constant' ? exactly(moments.mean) : undefined;
}

type Spread = Pick<Moments, 'n' | 'mean' | 'sd'>;

const varianceOfMean = ({ n, sd }: Spread, unit: number): number => squareIn(unit, sd) / n;

/** Welch's (1947) interval, with Satterthwaite's degrees of freedom. */
export function welchInterval(
  old: Spread,
  fresh: Spread,
  kind: string | undefined,
  confidence: number,
): Interval | undefined {
  const estimate = fresh.mean - old.mean;
  if (Math.min(old.n, fresh.n) < 2) return kind === 'constant' ? exactly(estimate) : undefined;
  const unit = unitOf(Math.max(old.sd, fresh.sd));
  const [a, b] = [old, fresh].map((moments) => varianceOfMean(moments, unit));
  if (a + b === 0) return exactly(estimate);
  const [shareA, shareB] = [a / (a + b), b / (a + b)];
  const degrees = 1 / ((shareA * shareA) / (old.n - 1) + (shareB * shareB) / (fresh.n - 1));
  const reach = studentCritical(confidence, degrees) * Math.sqrt(a + b) * unit;
  return { low: estimate - reach, high: estimate + reach };
}

/** For runs that met different random numbers. */
export function welchDifference(before: Column, after: Column, kind?: string): Difference {
  const [old, fresh] = [before, after].map((column) => momentsOf(valuesOf(column)));
  const n = Math.min(old.n, fresh.n);
  const unit = unitOf(Math.max(old.sd, fresh.sd));
  const spread = Math.sqrt(varianceOfMean(old, unit) + varianceOfMean(fresh, unit));
  // The skewness of the estimate itself, in which equal skews cancel. Cochran's rule asks that it be at most 1/5.
  const skewOf = (moments: Moments): number => {
    const share = Math.sqrt(varianceOfMean(moments, unit)) / spread;
    return (moments.skewness * share * share * share) / Math.sqrt(moments.n);
  };
  const skewness = spread === 0 ? 0 : skewOf(fresh) - skewOf(old);
  return {
    test: 'welch',
    n,
    before: old.mean,
    after: fresh.mean,
    estimate: fresh.mean - old.mean,
    forSkew: Math.ceil(25 * skewness * skewness * n),
    tail: Math.sign(skewness),
    interval: welchInterval.bind(null, old, fresh, kind),
  };
}
