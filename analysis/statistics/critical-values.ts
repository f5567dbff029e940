import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import tQuantile from '@stdlib/stats-base-dists-t-quantile';

/** By confidence, then by degrees of freedom. */
const known = new Map<number, Map<number, number>>();

/** Student's two-sided critical value. It is slow to compute, and a study asks for the same few again and again. */
export function studentCritical(confidence: number, degreesOfFreedom: number): number {
  const values = known.get(confidence) ?? new Map<number, number>();
  const value = values.get(degreesOfFreedom) ?? tQuantile((1 + confidence) / 2, degreesOfFreedom);
  known.set(confidence, values.set(degreesOfFreedom, value));
  return value;
}

export function normalCritical(confidence: number): number {
  return normalQuantile((1 + confidence) / 2, 0, 1);
}

/** The confidence that each of so many intervals needs for all to hold together, by Bonferroni's inequality. */
export const levelOfEach = (confidence: number, intervals: number): number =>
  intervals <= 1 ? confidence : 1 - (1 - confidence) / intervals;
