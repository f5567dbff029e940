/** Reads `params`, `sweep`, `points`, `sample` and `exclude`, with the command line's `--set` on top. */

import { canonicalJson, quoted } from '../../support/plain-data.ts';
import { wholeNumber } from '../../support/wording.ts';
import type { Entry } from '../entries/entry.ts';
import { type Parameter, takesWholeNumbers } from '../scenario/parameters.ts';
import { defaultsOf, everyPoint, matches, sameValue } from './grid.ts';
import { rangeOf } from './range.ts';
import { readSample } from './sample-reader.ts';
import type { Grid, Values } from './study.ts';
import type { ValueReader } from './value-reader.ts';

const MOST_POINTS = 1_000_000;

export interface GridSource {
  /** The study file's top level. */
  readonly sections: ReadonlyMap<string, Entry>;
  readonly folder: string;
  /** The parameters that `--set` fixes. */
  readonly overrides: ReadonlyMap<string, Entry>;
  readonly reader: ValueReader;
  readonly warn: (message: string) => void;
}

interface PendingAxis {
  readonly name: string;
  readonly entry: Entry;
  readonly count: number;
  items(): Entry[];
}

/** The parameters of a map, but for those that `--set` has taken over. */
function ownFields({ reader, overrides }: GridSource, entry: Entry | undefined, example: string): [string, Entry][] {
  return entry === undefined ? [] : [...reader.fields(entry, example)].filter(([name]) => !overrides.has(name));
}

function valuesOf({ reader }: GridSource, fields: Iterable<[string, Entry]>, folder: string): Values {
  return Object.fromEntries([...fields].map(([name, entry]) => [name, reader.take(name, entry, folder)]));
}

function pendingAxis({ reader, warn }: GridSource, name: string, entry: Entry): PendingAxis {
  if (!entry.isMap) {
    const items = entry.items();
    if (items.length === 0) entry.fail(`the sweep of ${name} has no values. List some, or leave it out.`);
    return { name, entry, count: items.length, items: () => items };
  }
  const range = rangeOf(entry, takesWholeNumbers(reader.parameters.get(name) as Parameter));
  if (range.warning) warn(range.warning);
  return { name, entry, count: range.count, items: () => range.values().map((value) => entry.holding(value)) };
}

function sweptValues({ reader, folder }: GridSource, { name, items }: PendingAxis): unknown[] {
  const seen = new Set<string>();
  return items().map((item) => {
    const value = reader.take(name, item, folder);
    const key = canonicalJson(value);
    if (seen.has(key)) {
      const advice = value === 0 ? ' If you mean a half, write 0.5 and not 0,5.' : '';
      item.fail(`the sweep of ${name} has ${quoted(item.value)} twice. Keep one.${advice}`);
    }
    seen.add(key);
    return value;
  });
}

function pointRows(source: GridSource, axes: readonly PendingAxis[]): Values[] {
  const rows = new Map<string, Values>();
  for (const item of source.sections.get('points')?.items() ?? []) {
    const fields = ownFields(source, item, '{ servers: 100, racks: 2 }');
    for (const [name, entry] of fields) refuseIfSwept(name, entry, axes);
    const row = valuesOf(source, fields, source.folder);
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

function refuseIfVast(axes: readonly PendingAxis[], rows: number): void {
  const count = axes.reduce((product, axis) => product * axis.count, rows);
  if (count <= MOST_POINTS) return;
  const largest = axes.reduce((most, axis) => (axis.count > most.count ? axis : most));
  const shown = (size: number): string => (size < 1e15 ? wholeNumber(size) : 'over 10^15');
  largest.entry.fail(
    `the sweep has ${shown(count)} points, and the limit is ${wholeNumber(MOST_POINTS)}. ` +
      `${largest.name} alone has ${shown(largest.count)} values: use a larger step or fewer axes.`,
  );
}

function exclusions(source: GridSource, grid: Grid): Grid['exclude'] {
  const { sections, reader, folder, overrides, warn } = source;
  const defaults = defaultsOf([...reader.parameters.values()]);
  const anyPoint = (test: (given: Values) => boolean): boolean => {
    for (const given of everyPoint(grid)) if (test(given)) return true;
    return false;
  };
  return (sections.get('exclude')?.items() ?? []).flatMap((item) => {
    const fields = [...reader.fields(item, '{ policy: priority, load: 0.95 }')];
    const rule = Object.fromEntries(
      fields.map(([name, entry]) => {
        // A list means any of its values, unless the parameter itself takes a list and has this one.
        const whole = Array.isArray(entry.value) && anyPoint((given) => sameValue(given[name], entry.value));
        return [name, (whole ? [entry] : entry.items()).map((value) => reader.mention(name, value, folder))];
      }),
    );
    if (fields.length === 0)
      item.fail('this exclusion names no parameter. Write one such as { policy: priority }, or leave it out.');
    if (anyPoint((given) => matches(rule, given, defaults))) return [rule];
    for (const [name, entry] of fields) {
      const { words, types } = reader.parameters.get(name) as Parameter;
      if (types.length === 0) for (const value of entry.items()) value.choice(words, name);
    }
    if (!fields.some(([name]) => overrides.has(name)))
      warn(`${item.place}: the exclusion ${quoted(item.value)} matches no point.`);
    return [];
  });
}

export function readGrid(source: GridSource): Grid {
  const { sections, folder, overrides } = source;
  const fixed = ownFields(source, sections.get('params'), '{ load: 0.9 }');
  const axes = ownFields(source, sections.get('sweep'), '{ load: [0.5, 0.9] }').map(([name, entry]) =>
    pendingAxis(source, name, entry),
  );
  for (const [name, entry] of fixed) refuseIfSwept(name, entry, axes);
  const rows = pointRows(source, axes);
  const { points, sample } = readSample(source, rows) ?? { points: rows };
  refuseIfVast(axes, points.length);
  const grid: Grid = {
    params: { ...valuesOf(source, fixed, folder), ...valuesOf(source, overrides, process.cwd()) },
    sweep: axes.map((axis) => ({ name: axis.name, values: sweptValues(source, axis) })),
    points,
    exclude: [],
    ...(sample && { sample }),
  };
  return { ...grid, exclude: exclusions(source, grid) };
}
