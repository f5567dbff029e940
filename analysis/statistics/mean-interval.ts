import { pow } from '../../scenarios/kernel/math.ts';
import type { IntervalSettings } from '../results/study-description.ts';
import { studentCritical } from './critical-values.ts';
import type { Moments } from './moments.ts';

export interface Interval {
  readonly low: number;
  readonly high: number;
}

/** How far an interval reaches on each side of the mean, in standard errors. */
export interface Reach {
  readonly below: number;
  readonly above: number;
}

/**
 * Willink's (2005) correction of a quantile r of the studentised mean, for a = skewness / (6 √n):
 * G(r) = (c - 1) / 2a with c = ∛(1 + 6a(r - a)). Dividing c³ - 1 by c² + c + 1 gives this form, which holds at a = 0.
 */
function willink(r: number, a: number): number {
  const cube = 1 + 6 * a * (r - a);
  const c = Math.sign(cube) * pow(Math.abs(cube), 1 / 3);
  return (3 * (r - a)) / (c * c + c + 1);
}

/**
 * `t` is Student's interval. `auto` is its union with Willink's, which leans towards the long tail: a sample that
 * missed that tail has both a low mean and a low spread, so Student's interval misses mostly on that side.
 */
export function reachOf({ n, skewness }: Moments, { confidence, intervalMethod }: IntervalSettings): Reach {
  const t = studentCritical(confidence, n - 1);
  if (intervalMethod === 't') return { below: t, above: t };
  const a = skewness / (6 * Math.sqrt(n));
  return { below: Math.max(t, willink(t, a)), above: Math.max(t, -willink(-t, a)) };
}

/** Needs two values or more. */
export function meanInterval(moments: Moments, settings: IntervalSettings): Interval {
  const { below, above } = reachOf(moments, settings);
  const standardError = moments.sd / Math.sqrt(moments.n);
  return { low: moments.mean - below * standardError, high: moments.mean + above * standardError };
}
