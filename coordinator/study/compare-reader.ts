import { distinctKeys } from '../../support/collections.ts';
import { canonicalJson, quoted } from '../../support/plain-data.ts';
import { suggestion } from '../entries/spelling.ts';
import { axisNames, defaultsOf, everyPoint, sameValue } from './grid.ts';
import type { GridSource } from './grid-reader.ts';
import { COMPARE } from './layout.ts';
import type { Grid, Study, Values } from './study.ts';

/** The values that a parameter takes at the study's points, in the order in which the study gives them. */
export function levelsOf(name: string, grid: Grid, positions: readonly number[], defaults: Values): unknown[] {
  const valueIn = (given: Values): unknown => given[name] ?? grid.params[name] ?? defaults[name] ?? null;
  const declared = grid.sweep.find((axis) => axis.name === name)?.values ?? grid.points.map(valueIn);
  const present = distinctKeys(everyPoint(grid, positions), (given) => canonicalJson(valueIn(given)));
  return declared.filter((value) => present.delete(canonicalJson(value)));
}

/** Reads `compare`. By default a study compares by `policy` where that varies, against its first value. */
export function readCompare(source: GridSource, grid: Grid, positions: readonly number[]): Study['compare'] {
  const { sections, reader, overrides, folder } = source;
  const section = sections.get('compare');
  const fields = section?.fields(Object.keys(COMPARE), 'key of compare', '{ by: policy, baseline: fifo }');
  const by = fields?.get('by')?.choice([...reader.parameters.keys()], 'parameter') ?? 'policy';
  const defaults = defaultsOf([...reader.parameters.values()]);
  const levels = levelsOf(by, grid, positions, defaults);
  if (levels.length < 2) {
    if (section === undefined || fields?.size === 0 || overrides.has(by)) return null;
    const varying = axisNames(grid).filter((name) => levelsOf(name, grid, positions, defaults).length > 1);
    const remedy = varying.length > 0 ? `compare by one of: ${varying.join(', ')}` : 'leave out compare';
    section.fail(`there is nothing to compare, since ${by} does not vary. Sweep it, or ${remedy}.`);
  }
  const entry = fields?.get('baseline');
  if (entry === undefined) return { by, baseline: levels[0] };
  const baseline = reader.mention(by, entry, folder);
  if (!levels.some((level) => sameValue(level, baseline))) {
    const choices = levels
      .slice(0, 20)
      .map((level) => reader.originOf(by, level)?.value ?? level)
      .map(String);
    const advice =
      typeof entry.value === 'string' ? suggestion(entry.value, choices) : `Choose from: ${choices.join(', ')}.`;
    entry.fail(`the baseline ${quoted(entry.value)} is not a ${by} of this study. ${advice}`);
  }
  return { by, baseline };
}
