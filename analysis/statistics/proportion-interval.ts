import { clopperPearsonLower } from './clopper-pearson.ts';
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
