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
