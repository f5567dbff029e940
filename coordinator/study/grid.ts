/** From a study's grid to its points, with no scenario code. */
import { canonicalJson, quoted } from '../../support/plain-data.ts';
import type { Grid, Study, Values } from './study.ts';

export const sameValue = (a: unknown, b: unknown): boolean =>
  a === b || (typeof a === 'object' && canonicalJson(a) === canonicalJson(b));

/** The parameters that `sweep` and `points` name, in the order of the tables' columns. */
export function axisNames({ sweep, points }: Grid): string[] {
  return [...new Set([...sweep.map(({ name }) => name), ...points.flatMap(Object.keys)])];
}

/** The parameters that `optimize` chooses. */
export const searchedNames = ({ optimize }: Study): string[] => optimize?.over.map(({ name }) => name) ?? [];

/** All that may differ between the points of a run. */
export const variedNames = (study: Study): string[] => [...axisNames(study), ...searchedNames(study)];

export function matches(rule: Grid['exclude'][number], given: Values, defaults: Values): boolean {
  return Object.entries(rule).every(([name, values]) =>
    values.some((value) => sameValue(value, Object.hasOwn(given, name) ? given[name] : defaults[name])),
  );
}

const sizeOf = ({ sweep, points }: Grid): number =>
  sweep.reduce((size, { values }) => size * values.length, points.length);

/** The values that the study gives at a position of its grid. The first axis turns slowest, `points` fastest. */
export function givenAt(grid: Grid, position: number): Values {
  const given = Object.assign({}, grid.params);
  let stride = sizeOf(grid);
  for (const { name, values } of grid.sweep) {
    stride /= values.length;
    given[name] = values[Math.floor(position / stride) % values.length];
  }
  return Object.assign(given, grid.points[position % grid.points.length]);
}

/** The values at some positions, or at all with exclusions aside. They are made as they are read. */
export function* everyPoint(grid: Grid, positions: Iterable<number> = Array(sizeOf(grid)).keys()): Generator<Values> {
  for (const position of positions) yield givenAt(grid, position);
}

/** Where in the grid the study's points lie, in study order. */
export function positionsOf(grid: Grid, defaults: Values): number[] {
  return Array.from({ length: sizeOf(grid) }, (_, position) => position).filter(
    (position) => !grid.exclude.some((rule) => matches(rule, givenAt(grid, position), defaults)),
  );
}

export function defaultsOf(parameters: readonly { name: string; default?: unknown }[]): Values {
  return Object.fromEntries(parameters.map((parameter) => [parameter.name, parameter.default]));
}

/** 'load = 0.9' for each axis that the study sets at a point. */
export function settingsAt(given: Values, axes: readonly string[]): string[] {
  return axes.filter((name) => name in given).map((name) => `${name} = ${quoted(given[name])}`);
}

/** A point's id, followed by its values of `names` in brackets. */
export function pointName({ id, given }: { id: string; given: Values }, names: readonly string[]): string {
  const settings = settingsAt(given, names);
  return settings.length === 0 ? id : `${id} (${settings.join(', ')})`;
}
