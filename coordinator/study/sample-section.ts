/** The section `sample`: a space-filling design, which is crossed with the study's own rows. */

import { counted, wholeNumber } from '../../support/wording.ts';
import type { Entry } from '../entries/entry.ts';
import { mapOf, orEmpty, whole } from '../entries/schema.ts';
import { type Parameter, takesWholeNumbers } from '../scenario/parameters.ts';
import { type Grid, gridSchema, type Values } from './grid.ts';
import { RANGE } from './range.ts';
import { METHODS, type SampledRange, SOBOL_DIMENSIONS, sharesOf, valueAt } from './sample-design.ts';
import { defineSection, type GridContext } from './section.ts';

const RANGE_EXAMPLE = '{ from: 1, to: 100, scale: log }';
const RANGES_EXAMPLE = '{ load: { from: 0.5, to: 0.9 } }';
const EXAMPLE = `{ method: lhs, count: 64, ranges: ${RANGES_EXAMPLE} }`;
/** Every row is written out in run.json. */
const MAX_ROWS = 65_536;

const RANGE_KEYS = { from: RANGE.from, to: RANGE.to, scale: RANGE.scale };

const KEYS = {
  method: { description: 'The design.', enum: METHODS, default: 'lhs' },
  count: whole('The number of rows.', 2, MAX_ROWS),
  ranges: {
    description: 'The parameters to sample.',
    type: 'object',
    additionalProperties: mapOf(RANGE_KEYS, ['from', 'to']),
  },
} as const;

const sampleFields = (section: Entry): Map<string, Entry> =>
  section.fields(Object.keys(KEYS), 'key of sample', EXAMPLE);

/** Its rows are a part of the grid, so `readGrid` calls `readSample`. */
export const sampleSection = defineSection({
  key: 'sample',
  schema: {
    description: 'A Latin hypercube or Sobol design, crossed with the rest.',
    ...orEmpty(mapOf(KEYS, ['count', 'ranges'])),
  },
  parameterMaps: { form: 'sampled', under: { key: 'ranges', fields: sampleFields } },
  stored: gridSchema.shape.sample,
  read: (_, { grid }) => grid.sample,
});

function sampledRange(entry: Entry, parameter: Parameter): SampledRange {
  const { name, types, accepts } = parameter;
  if (parameter.reader || !types.some((type) => ['number', 'integer', 'any'].includes(type))) {
    entry.fail(
      `${name} cannot be sampled, since it takes ${accepts}. Put it under sweep, which is crossed with the sample.`,
    );
  }
  const fields = entry.fields(Object.keys(RANGE_KEYS), 'key of a sampled range', RANGE_EXAMPLE);
  const logarithmic = fields.get('scale')?.choice(RANGE_KEYS.scale.enum, 'scale') === 'log';
  const integer = takesWholeNumbers(parameter);
  const [from, to] = ['from', 'to'].map((key) => {
    const end = fields.get(key) ?? entry.fail(`the range of ${name} has no "${key}". Write ${RANGE_EXAMPLE}.`);
    if (integer) end.number(`a whole number, as ${name} is`, Number.isSafeInteger);
    return logarithmic ? end.number('above 0 on a log scale', (value) => value > 0) : end.number();
  });
  if (from === to) entry.fail(`the range of ${name} holds only ${from}. Widen it, or put ${name} under params.`);
  if (from > to) entry.fail(`the range of ${name} runs down from ${from} to ${to}. Swap from and to.`);
  if (to - from === Infinity) entry.fail(`the range of ${name} is too wide to compute with. Narrow it.`);
  return { from, to, logarithmic, whole: integer };
}

function refuseIfGiven({ entries, reader }: GridContext, ranges: ReadonlyMap<string, Entry>): void {
  const maps = [entries.get('params'), entries.get('sweep'), ...(entries.get('points')?.items() ?? [])];
  for (const map of maps.filter((entry) => entry !== undefined)) {
    for (const [name, given] of reader.fields(map, '{ load: 0.9 }')) {
      ranges.get(name)?.fail(`${name} is sampled here and set at ${given.place}. Keep one of the two.`);
    }
  }
}

/** Undefined if nothing is sampled, which is also so when `--set` has fixed every sampled parameter. */
export function readSample(context: GridContext, rows: readonly Values[]): Pick<Grid, 'points' | 'sample'> | undefined {
  const { entries, reader, overrides, folder, warn } = context;
  const section = entries.get('sample');
  if (section === undefined || section.value === null) return undefined;
  const fields = sampleFields(section);
  const required = (key: string): Entry => fields.get(key) ?? section.fail(`sample has no "${key}". Write ${EXAMPLE}.`);
  const method = fields.get('method')?.choice(KEYS.method.enum, 'method') ?? KEYS.method.default;
  const count = required('count').within(KEYS.count);
  const listed = required('ranges');
  const declared = reader.fields(listed, RANGES_EXAMPLE);
  if (declared.size === 0) listed.fail(`sample has no ranges. Write one such as ${RANGES_EXAMPLE}.`);
  if (declared.size > SOBOL_DIMENSIONS)
    listed.fail(`sample has ${declared.size} ranges, and the limit is ${SOBOL_DIMENSIONS}. Fix some under params.`);
  const ranges = new Map([...declared].filter(([name]) => !overrides.has(name)));
  if (ranges.size === 0) return undefined;
  refuseIfGiven(context, ranges);
  if (count * rows.length > MAX_ROWS) {
    required('count').fail(
      `${wholeNumber(count)} samples for each of the ${wholeNumber(rows.length)} rows of points pass the limit of ${wholeNumber(MAX_ROWS)} in all. Lower count.`,
    );
  }

  // A parameter keeps its dimension when `--set` takes out another, and so keeps its values.
  const dimensions = [...declared.keys()];
  const columns = [...ranges].map(([name, entry]) => {
    const range = sampledRange(entry, reader.parameter(name));
    const shares = sharesOf(method, dimensions.indexOf(name), count);
    return shares.map((share) => reader.readValue(name, entry.withValue(valueAt(share, range)), folder));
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
