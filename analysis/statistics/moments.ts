import { mean as meanOf, sampleStandardDeviation } from 'simple-statistics';

export interface Moments {
  readonly n: number;
  readonly mean: number;
  /** With the divisor n - 1; 0 for a single value. */
  readonly sd: number;
  /** The unbiased third central moment over sd cubed; 0 where it is not defined. */
  readonly skewness: number;
}

/** Values that differ by less than this share of their size differ by rounding, which is no evidence of anything. */
export const ROUNDING = 1e-14;

/** simple-statistics only indexes its argument, so it takes a typed array although its types do not say so. */
export const asList = (values: Float64Array): number[] => values as unknown as number[];

/** Sums run in the order given. `values` must not be empty. */
export function momentsOf(values: Float64Array): Moments {
  const n = values.length;
  // Rounding would give n copies of 0.1 a mean that is not 0.1, and so a spread.
  if (values.every((value) => value === values[0])) return { n, mean: values[0], sd: 0, skewness: 0 };
  const mean = meanOf(asList(values));
  const sd = sampleStandardDeviation(asList(values));
  if (n < 3 || sd === 0) return { n, mean, sd, skewness: 0 };
  // The library's own skewness calls Math.pow, which is not portable.
  let cubes = 0;
  for (let at = 0; at < n; at++) {
    const standardised = (values[at] - mean) / sd;
    cubes += standardised * standardised * standardised;
  }
  return { n, mean, sd, skewness: (n * cubes) / ((n - 1) * (n - 2)) };
}

/** Cochran's (1977) rule: the mean of a skewed sample is close enough to normal from n = 25 × skewness² on. */
export function replicationsForSkew({ skewness }: Moments): number {
  return Math.ceil(25 * skewness * skewness);
}
