/** Fits the demand's noise to what is left of each service's traffic after its daily curve. */
import { ln, sum } from '../../kernel/index.ts';
import { cholesky, type Matrix } from '../cholesky.ts';
import { fitDailyCurve, shapeAt } from '../daily-curve.ts';
import { correlation, covariance, meanOf } from '../series.ts';

export interface Noise {
  /** Of the logarithm of what the site serves. */
  readonly deviation: number;
  readonly persistence: number;
  /** Undefined unless every service has residuals, and their matrix is positive definite. */
  readonly correlation: Matrix | undefined;
}

/** Undefined where a logarithm does not exist. */
function residualsOf(series: Float64Array): Float64Array | undefined {
  const curve = fitDailyCurve(series);
  if (curve.amplitude >= 1 || series.includes(0)) return undefined;
  const mean = meanOf(series);
  return series.map((bytes, slot) => ln(bytes / (mean * shapeAt(curve, slot))));
}

/** Services count by their bytes. Gives undefined if none has residuals that vary. */
export function fitNoise(byService: readonly Float64Array[]): Noise | undefined {
  const usable = byService.flatMap((series) => {
    const residuals = residualsOf(series);
    const variance = residuals === undefined ? 0 : covariance(residuals, residuals);
    return residuals !== undefined && variance > 1e-12 ? { residuals, variance, bytes: sum(series) } : [];
  });
  if (usable.length === 0) return undefined;
  const average = (of: (service: (typeof usable)[number]) => number): number =>
    sum(usable.map((service) => service.bytes * of(service))) / sum(usable.map(({ bytes }) => bytes));
  const matrix = usable.map((_, i) =>
    usable.map((_, j) =>
      Number(correlation(usable[Math.min(i, j)].residuals, usable[Math.max(i, j)].residuals).toFixed(4)),
    ),
  );
  return {
    deviation: Math.sqrt(average(({ variance }) => variance)),
    persistence: average(({ residuals }) => correlation(residuals.subarray(1), residuals.subarray(0, -1))),
    correlation: usable.length === byService.length && cholesky(matrix) !== undefined ? matrix : undefined,
  };
}
