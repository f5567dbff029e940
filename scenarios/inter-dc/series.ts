import { sum } from '../kernel/index.ts';

/** Sums and moments of a value per slot. */
export type Series = readonly number[] | Float64Array;

export const meanOf = (series: Series): number => sum(series) / series.length;

export function covariance(x: Series, y: Series): number {
  const [meanX, meanY] = [meanOf(x), meanOf(y)];
  let sum = 0;
  for (let at = 0; at < x.length; at++) sum += (x[at] - meanX) * (y[at] - meanY);
  return sum / x.length;
}

/** Pearson's coefficient. A series that varies by no more than rounding counts as constant, and gives 0. */
export function correlation(x: Series, y: Series): number {
  const [spreadX, spreadY] = [x, y].map((series) => {
    const spread = Math.sqrt(covariance(series, series));
    return spread > 1e-9 * Math.abs(meanOf(series)) ? spread : 0;
  });
  return spreadX === 0 || spreadY === 0 ? 0 : covariance(x, y) / spreadX / spreadY;
}

/** The ⌈0.95 n⌉-th smallest value, as carriers bill it. */
export const percentile95 = (series: Series): number =>
  Float64Array.from(series).sort()[Math.ceil((95 * series.length) / 100) - 1];
