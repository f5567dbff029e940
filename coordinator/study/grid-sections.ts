/**
 * The sections `params`, `sweep`, `points` and `exclude`. Each is checked against the others, and against `sample` and
 * `--set`, so `readGrid` reads them together and each section stores its part of the result.
 */

import { canonicalJson, quoted } from '../../support/plain-data.ts';
import { wholeNumber } from '../../support/wording.ts';
import type { Entry } from '../entries/entry.ts';
import { listOf, orEmpty } from '../entries/schema.ts';
import { everyPoint, type Grid, gridSchema, matches, sameValue, type Values } from './grid.ts';
import { type PendingAxis, pendingAxis } from './range.ts';
import { readSample } from './sample-section.ts';
import type { GridContext, ParameterMaps, Section } from './section.ts';

const MAX_POINTS = 1_000_000;

type GridSection<Key extends keyof Grid> = Omit<Section<Key>, 'stored'> & { stored: (typeof gridSchema.shape)[Key] };

function gridSection<Key extends keyof Grid>(key: Key, description: string, maps: ParameterMaps): GridSection<Key> {
  const schema = { description, ...orEmpty(maps.list ? listOf({ type: 'object' }) : { type: 'object' }) };
  return { key, schema, parameterMaps: maps, stored: gridSchema.shape[key], read: (_, { grid }) => grid[key] };
}

export const GRID_SECTIONS = [
  gridSection('params', "Fixed values. The rest take the scenario's defaults.", { form: 'value' }),
  gridSection('sweep', 'Values for each parameter. Every combination is a point.', { form: 'axis' }),
  gridSection('points', 'Rows of values that move together, crossed with sweep.', { form: 'value', list: true }),
  gridSection('exclude', 'Drops each point that has all the values of an entry.', { form: 'match', list: true }),
] as const;

/** The parameters of a map, without those that `--set` fixes. */
function ownFields({ reader, overrides }: GridContext, entry: Entry | undefined, example: string): [string, Entry][] {
  return entry === undefined ? [] : [...reader.fields(entry, example)].filter(([name]) => !overrides.has(name));
}

function valuesOf({ reader }: GridContext, fields: Iterable<[string, Entry]>, folder: string): Values {
  return Object.fromEntries([...fields].map(([name, entry]) => [name, reader.readValue(name, entry, folder)]));
}

function sweptValues({ reader, folder }: GridContext, { name, items }: PendingAxis): unknown[] {
  const seen = new Set<string>();
  return items().map((item) => {
    const value = reader.readValue(name, item, folder);
    const key = canonicalJson(value);
    if (seen.has(key)) {
      const advice = value === 0 ? ' If you mean a half, write 0.5 and not 0,5.' : '';
      item.fail(`the sweep of ${name} has ${quoted(item.value)} twice. Keep one.${advice}`);
    }
    seen.add(key);
    return value;
  });
}

function pointRows(context: GridContext, axes: readonly PendingAxis[]): Values[] {
  const rows = new Map<string, Values>();
  for (const item of context.entries.get('points')?.items() ?? []) {
    const fields = ownFields(context, item, '{ servers: 100, racks: 2 }');
    for (const [name, entry] of fields) refuseIfSwept(name, entry, axes);
    const row = valuesOf(context, fields, context.folder);
    const key = canonicalJson(row);
    // Rows that differed only in what `--set` has fixed become one.
    if (rows.has(key) && fields.length === Object.keys(item.value ?? {}).length) {
      item.fail(`points has ${quoted(item.value)} twice. Keep one.`);
    }
    rows.set(key, row);
  }
  return rows.size === 0 ? [{}] : [...rows.values()];
}

function refuseIfSwept(name: string, entry: Entry, axes: readonly PendingAxis[]): void {
  const axis = axes.find((candidate) => candidate.name === name);
  if (axis !== undefined) entry.fail(`${name} is set here and swept at ${axis.entry.place}. Keep one of the two.`);
}

function refuseIfTooLarge(axes: readonly PendingAxis[], rows: number): void {
  const count = axes.reduce((product, axis) => product * axis.count, rows);
  if (count <= MAX_POINTS) return;
  const largest = axes.reduce((most, axis) => (axis.count > most.count ? axis : most));
  const shown = (size: number): string => (size < 1e15 ? wholeNumber(size) : 'over 10^15');
  largest.entry.fail(
    `the sweep has ${shown(count)} points, and the limit is ${wholeNumber(MAX_POINTS)}. ` +
      `${largest.name} alone has ${shown(largest.count)} values: use a larger step or fewer axes.`,
  );
}

function exclusions(context: GridContext, grid: Grid): Grid['exclude'] {
  const { entries, reader, folder, overrides, warn } = context;
  const anyPoint = (test: (given: Values) => boolean): boolean => {
    for (const given of everyPoint(grid)) if (test(given)) return true;
    return false;
  };
  return (entries.get('exclude')?.items() ?? []).flatMap((item) => {
    const fields = [...reader.fields(item, '{ policy: priority, load: 0.95 }')];
    const rule = Object.fromEntries(
      fields.map(([name, entry]) => {
        // A list means any of its values, unless the parameter itself takes a list and has this one.
        const whole = Array.isArray(entry.value) && anyPoint((given) => sameValue(given[name], entry.value));
        return [name, (whole ? [entry] : entry.items()).map((value) => reader.readReference(name, value, folder))];
      }),
    );
    if (fields.length === 0)
      item.fail('this exclusion names no parameter. Write one such as { policy: priority }, or leave it out.');
    if (anyPoint((given) => matches(rule, given, reader.defaults))) return [rule];
    for (const [name, entry] of fields) {
      const { words, types } = reader.parameter(name);
      if (types.length === 0) for (const value of entry.items()) value.choice(words, name);
    }
    if (!fields.some(([name]) => overrides.has(name)))
      warn(`${item.place}: the exclusion ${quoted(item.value)} matches no point.`);
    return [];
  });
}

export function readGrid(context: GridContext): Grid {
  const { entries, reader, folder, overrides, warn } = context;
  const fixed = ownFields(context, entries.get('params'), '{ load: 0.9 }');
  const axes = ownFields(context, entries.get('sweep'), '{ load: [0.5, 0.9] }').map(([name, entry]) => {
    const axis = pendingAxis(reader.parameter(name), entry, warn);
    return axis.count > 0 ? axis : entry.fail(`the sweep of ${name} has no values. List some, or leave it out.`);
  });
  for (const [name, entry] of fixed) refuseIfSwept(name, entry, axes);
  const rows = pointRows(context, axes);
  const { points, sample } = readSample(context, rows) ?? { points: rows };
  refuseIfTooLarge(axes, points.length);
  const grid: Grid = {
    params: { ...valuesOf(context, fixed, folder), ...valuesOf(context, overrides, process.cwd()) },
    sweep: axes.map((axis) => ({ name: axis.name, values: sweptValues(context, axis) })),
    points,
    exclude: [],
    ...(sample && { sample }),
  };
  return { ...grid, exclude: exclusions(context, grid) };
}
