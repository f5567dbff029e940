import betainc from '@stdlib/math-base-special-betainc';
import { normalCritical } from './critical-values.ts';
import type { Interval } from './mean-interval.ts';

/** Wilson's (1927) score interval for a share `p` of `n` trials. It keeps a width at shares of 0 and 1. */
export function wilsonInterval(p: number, n: number, confidence: number): Interval {
  const z = normalCritical(confidence);
  const weight = (z * z) / n;
  const centre = (p + weight / 2) / (1 + weight);
  const halfWidth = (z * Math.sqrt((p * (1 - p) + weight / 4) / n)) / (1 + weight);
  return { low: p === 0 ? 0 : centre - halfWidth, high: p === 1 ? 1 : centre + halfWidth };
}

/**
 * Wilson's interval, widened as Brown, Cai and DasGupta (2001) advise. After a few events its near end lies too far
 * from 0, so that it misses 16% of the time where 0.17 events are expected. That end becomes the exact one-sided bound.
 */
export function shareInterval(p: number, n: number, confidence: number): Interval {
  const { low, high } = wilsonInterval(p, n, confidence);
  const events = Math.round(p * n);
  const nearEnd = (count: number): number =>
    count > 0 && count <= (n > 50 ? 3 : 2) ? clopperPearsonLower(count, n, 1 - confidence) : 1;
  return { low: Math.min(low, nearEnd(events)), high: Math.max(high, 1 - nearEnd(n - events)) };
}

/**
 * Bonett and Price's (2012) interval for the difference of two paired proportions: Wald's, after adding one pair to
 * each kind of disagreement. `gained` pairs went from 0 to 1 and `lost` pairs from 1 to 0.
 */
export function pairedProportionInterval(gained: number, lost: number, n: number, confidence: number): Interval {
  const up = (gained + 1) / (n + 2);
  const down = (lost + 1) / (n + 2);
  const centre = up - down;
  const halfWidth = normalCritical(confidence) * Math.sqrt((up + down - centre * centre) / (n + 2));
  return { low: Math.max(-1, centre - halfWidth), high: Math.min(1, centre + halfWidth) };
}

/** Each halves the bracket, so this many reach the last digit of a double. */
const BISECTIONS = 60;

/**
 * Clopper and Pearson's (1934) exact lower bound on a share: the p at which `successes` or more out of `n` have the
 * chance `level`. That tail of the binomial is the incomplete beta function, which rises with p.
 */
export function clopperPearsonLower(successes: number, n: number, level: number): number {
  if (successes === 0) return 0;
  let [low, high] = [0, 1];
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (low + high) / 2;
    if (betainc(middle, successes, n - successes + 1) < level) low = middle;
    else high = middle;
  }
  return low;
}
