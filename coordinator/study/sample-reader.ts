/** Reads `sample`, and crosses its design with the study's own rows. */

import { counted, wholeNumber } from '../../support/wording.ts';
import type { Entry } from '../entries/entry.ts';
import { type Parameter, takesWholeNumbers } from '../scenario/parameters.ts';
import type { GridSource } from './grid-reader.ts';
import { SAMPLE, SAMPLED_RANGE } from './layout.ts';
import { type SampledRange, sharesOf, valueAt } from './sample-design.ts';
import { SOBOL_DIMENSIONS } from './sobol.ts';
import type { Grid, Values } from './study.ts';

const RANGE = '{ from: 1, to: 100, scale: log }';
const RANGES = '{ load: { from: 0.5, to: 0.9 } }';
const EXAMPLE = `{ method: lhs, count: 64, ranges: ${RANGES} }`;
const MOST_ROWS = SAMPLE.count.maximum;

function sampledRange(entry: Entry, parameter: Parameter): SampledRange {
  const { name, types, accepts } = parameter;
  if (parameter.reader || !types.some((type) => ['number', 'integer', 'any'].includes(type))) {
    entry.fail(
      `${name} cannot be sampled, since it takes ${accepts}. Put it under sweep, which is crossed with the sample.`,
    );
  }
  const fields = entry.fields(Object.keys(SAMPLED_RANGE), 'key of a sampled range', RANGE);
  const logarithmic = fields.get('scale')?.choice(SAMPLED_RANGE.scale.enum, 'scale') === 'log';
  const whole = takesWholeNumbers(parameter);
  const [from, to] = ['from', 'to'].map((key) => {
    const end = fields.get(key) ?? entry.fail(`the range of ${name} has no "${key}". Write ${RANGE}.`);
    if (whole) end.number(`a whole number, as ${name} is`, Number.isSafeInteger);
    return logarithmic ? end.number('above 0 on a log scale', (value) => value > 0) : end.number();
  });
  if (from === to) entry.fail(`the range of ${name} holds only ${from}. Widen it, or put ${name} under params.`);
  if (from > to) entry.fail(`the range of ${name} runs down from ${from} to ${to}. Swap from and to.`);
  if (to - from === Infinity) entry.fail(`the range of ${name} is too wide to compute with. Narrow it.`);
  return { from, to, logarithmic, whole };
}

function refuseIfGiven({ sections, reader }: GridSource, ranges: ReadonlyMap<string, Entry>): void {
  const maps = [sections.get('params'), sections.get('sweep'), ...(sections.get('points')?.items() ?? [])];
  for (const map of maps.filter((entry) => entry !== undefined)) {
    for (const [name, given] of reader.fields(map, '{ load: 0.9 }')) {
      ranges.get(name)?.fail(`${name} is sampled here and set at ${given.place}. Keep one of the two.`);
    }
  }
}

/** Undefined if nothing is sampled, which is also so when `--set` has fixed every sampled parameter. */
export function readSample(source: GridSource, rows: readonly Values[]): Pick<Grid, 'points' | 'sample'> | undefined {
  const { sections, reader, overrides, folder, warn } = source;
  const section = sections.get('sample');
  if (section === undefined || section.value === null) return undefined;
  const fields = section.fields(Object.keys(SAMPLE), 'key of sample', EXAMPLE);
  const required = (key: string): Entry => fields.get(key) ?? section.fail(`sample has no "${key}". Write ${EXAMPLE}.`);
  const method = fields.get('method')?.choice(SAMPLE.method.enum, 'method') ?? SAMPLE.method.default;
  const count = required('count').within(SAMPLE.count);
  const declared = reader.fields(required('ranges'), RANGES);
  if (declared.size === 0) required('ranges').fail(`sample has no ranges. Write one such as ${RANGES}.`);
  if (declared.size > SOBOL_DIMENSIONS) {
    required('ranges').fail(
      `sample has ${declared.size} ranges, and the limit is ${SOBOL_DIMENSIONS}. Fix some under params.`,
    );
  }
  const ranges = new Map([...declared].filter(([name]) => !overrides.has(name)));
  if (ranges.size === 0) return undefined;
  refuseIfGiven(source, ranges);
  if (count * rows.length > MOST_ROWS) {
    required('count').fail(
      `${wholeNumber(count)} samples for each of the ${wholeNumber(rows.length)} rows of points pass the limit of ${wholeNumber(MOST_ROWS)} in all. Lower count.`,
    );
  }

  // A parameter keeps its dimension when `--set` takes out another, and so keeps its values.
  const dimensions = [...declared.keys()];
  const columns = [...ranges].map(([name, entry]) => {
    const range = sampledRange(entry, reader.parameters.get(name) as Parameter);
    const shares = sharesOf(method, dimensions.indexOf(name), count);
    return shares.map((share) => reader.take(name, entry.holding(valueAt(share, range)), folder));
  });
  const names = [...ranges.keys()];
  const design = new Map<string, Values>();
  for (let index = 0; index < count; index++) {
    const values = columns.map((column) => column[index]);
    design.set(values.join(), Object.fromEntries(names.map((name, at) => [name, values[at]])));
  }
  if (design.size < count) {
    warn(
      `${required('count').place}: the sample has ${counted(design.size, 'point')} and not ${wholeNumber(count)}, since repeats are dropped. So few values may be better swept.`,
    );
  }
  const drawn = [...design.values()];
  return { points: rows.flatMap((row) => drawn.map((values) => ({ ...row, ...values }))), sample: { method, names } };
}
