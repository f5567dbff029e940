import type { ComparedRun } from '../../analysis/gate/compared-run.ts';
import type { Threshold } from '../../analysis/gate/threshold.ts';
import { InputError } from '../../support/errors.ts';
import { spelled, suggestion } from '../entries/spelling.ts';

const DEFAULT_THRESHOLD = 0.02;

/** One number for every metric, or numbers by metric, with that for all others under ''. */
export type PerMetric = number | Readonly<Record<string, number>>;

export interface ThresholdOptions {
  /** The change that counts, as a share of the earlier mean. */
  readonly threshold?: PerMetric;
  /** A change must also pass this amount, in the metric's unit. */
  readonly absoluteThreshold?: PerMetric;
}

/** A misspelt metric would leave the default in force, so it is refused. */
export function thresholdsFor(
  { threshold, absoluteThreshold }: ThresholdOptions,
  comparedRuns: readonly ComparedRun[],
): (metric: string) => Threshold {
  const names = [...new Set(comparedRuns.flatMap(({ study }) => study.metrics.map(({ name }) => name)))];
  const [relative, absolute] = [threshold, absoluteThreshold].map((given = {}) => {
    const entries = Object.entries(typeof given === 'number' ? { '': given } : given).map(
      ([typed, value]): [string, number] => {
        const name = typed === '' ? '' : spelled(typed, names);
        if (name === undefined)
          throw new InputError(
            `A threshold is given for "${typed}", but no run has that metric. ${suggestion(typed, names)}`,
          );
        if (!(value >= 0 && value < Infinity))
          throw new InputError(`A threshold is ${value}, but it must be a number of 0 or more.`);
        return [name, value];
      },
    );
    return new Map(entries);
  });
  return (metric) => ({
    relative: relative.get(metric) ?? relative.get('') ?? DEFAULT_THRESHOLD,
    absolute: absolute.get(metric) ?? absolute.get('') ?? 0,
  });
}
