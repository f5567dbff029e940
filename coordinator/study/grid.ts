/** From a study's grid to its points, with no scenario code. */
import { canonicalJson, quoted } from './plain-data.ts';
import type { Grid, Values } from './study.ts';

export const sameValue = (a: unknown, b: unknown): boolean =>
  a === b || (typeof a === 'object' && canonicalJson(a) === canonicalJson(b));

/** The parameters that `sweep` and `points` name, in the order of the tables' columns. */
export function axisNames({ sweep, points }: Grid): string[] {
  return [...new Set([...sweep.map(({ name }) => name), ...points.flatMap(Object.keys)])];
}

export function matches(rule: Grid['exclude'][number], given: Values, defaults: Values): boolean {
  return Object.entries(rule).every(([name, values]) =>
    values.some((value) => sameValue(value, Object.hasOwn(given, name) ? given[name] : defaults[name])),
  );
}

/** The values that the study gives at each point, exclusions aside. The first axis turns slowest, `points` fastest. */
export function* everyPoint(grid: Grid, depth = 0, outer: Values = grid.params): Generator<Values> {
  if (depth === grid.sweep.length) {
    for (const row of grid.points) yield { ...outer, ...row };
    return;
  }
  const { name, values } = grid.sweep[depth];
  for (const value of values) yield* everyPoint(grid, depth + 1, { ...outer, [name]: value });
}

/** The study's points, in study order. */
export function pointsOf(grid: Grid, defaults: Values): Values[] {
  return [...everyPoint(grid)].filter((given) => !grid.exclude.some((rule) => matches(rule, given, defaults)));
}

export function defaultsOf(parameters: readonly { name: string; default?: unknown }[]): Values {
  return Object.fromEntries(parameters.map((parameter) => [parameter.name, parameter.default]));
}

/** 'load = 0.9' for each axis that the study sets at a point. */
export function settingsAt(given: Values, axes: readonly string[]): string[] {
  return axes.filter((name) => name in given).map((name) => `${name} = ${quoted(given[name])}`);
}
