/** Reads `replications`: a count, or a precision to run to. */

import type { MetricInfo, Precision } from '../../analysis/results/outline.ts';
import type { Entry } from '../entries/entry.ts';
import { PRECISION, STUDY } from './layout.ts';

const EXAMPLE = '{ precision: 0.01 }';

/** A mean over many events is close to normal, so it needs far fewer replications. */
export const defaultReplications = (metrics: readonly MetricInfo[]): number =>
  metrics[0].kind === 'averaged' ? 30 : 1000;

export const precisionFields = (entry: Entry): Map<string, Entry> =>
  entry.fields(Object.keys(PRECISION), 'key of replications', EXAMPLE);

function readPrecision(entry: Entry, metrics: readonly MetricInfo[]): Precision {
  const fields = precisionFields(entry);
  const names = metrics.map(({ name }) => name);
  const targets =
    fields
      .get('metrics')
      ?.items()
      .map((item) => item.choice(names, 'metric')) ?? [];
  if (targets.length === 0) targets.push(names[0]);
  const absolute =
    fields.get('absolute')?.within(PRECISION.absolute, "0 or more, in the metric's unit") ?? PRECISION.absolute.default;
  const precision =
    fields.get('precision')?.within(PRECISION.precision, 'a share of the mean below 1, such as 0.01 for 1%') ??
    (absolute > 0 ? 0 : PRECISION.precision.default);
  if (precision === 0 && absolute === 0)
    entry.fail(`no interval is as narrow as 0. Give precision or absolute a value above 0, as in ${EXAMPLE}.`);

  // Thirty are too few to meet a rare event, unless each is itself a mean over many.
  const averaged = metrics.every(({ name, kind }) => !targets.includes(name) || kind === 'averaged');
  const [min, max] = (['min', 'max'] as const).map((key) => fields.get(key)?.within(PRECISION[key]));
  if (min !== undefined && max !== undefined && min > max)
    entry.fail(`min is ${min} and max is ${max}. Make min the smaller.`);
  return {
    precision,
    absolute,
    min: min ?? Math.min(averaged ? 30 : 300, max ?? Infinity),
    max: max ?? Math.max(PRECISION.max.default, min ?? 0),
    metrics: [...new Set(targets)],
  };
}

export function readReplications(entry: Entry | undefined, metrics: readonly MetricInfo[]): number | Precision {
  if (entry === undefined) return defaultReplications(metrics);
  return entry.isMap ? readPrecision(entry, metrics) : entry.within(STUDY.replications);
}
