import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import tQuantile from '@stdlib/stats-base-dists-t-quantile';

const known = new Map<string, number>();

/** Student's two-sided critical value. It is slow to compute, and a study asks for the same few again and again. */
export function studentCritical(confidence: number, degreesOfFreedom: number): number {
  const key = `${confidence} ${degreesOfFreedom}`;
  const value = known.get(key) ?? tQuantile((1 + confidence) / 2, degreesOfFreedom);
  known.set(key, value);
  return value;
}

export function normalCritical(confidence: number): number {
  return normalQuantile((1 + confidence) / 2, 0, 1);
}
