/** Describes a stored run to the analysis. */
import { groupBy } from '../analysis/group.ts';
import type { Cell, Outline } from '../analysis/outline.ts';
import type { Demand } from './planner.ts';
import type { Manifest } from './store/manifest.ts';
import type { PointRecord } from './store/records.ts';
import { axisNames } from './study/grid.ts';
import { canonicalJson } from './study/plain-data.ts';
import type { Values } from './study/study.ts';
import { pointWarnings } from './study/warnings.ts';

export interface StoredPoint extends PointRecord {
  readonly given: Values;
}

/** A list or a map appears in a table as JSON. */
function cellOf(value: unknown): Cell {
  if (value === undefined || value === null) return null;
  return typeof value === 'object' ? canonicalJson(value) : (value as Cell);
}

/**
 * A point's baseline has the baseline value and is otherwise the same. Where `points` gives each compared value
 * settings of its own, no such point exists, and the baseline is the only one with the same swept values.
 */
function baselinesOf(
  rows: readonly Cell[][],
  axis: number,
  baseline: Cell,
  swept: readonly boolean[],
): (number | undefined)[] {
  const candidates = [...rows.keys()].filter((index) => rows[index][axis] === baseline);
  const finder = (counts: (other: number) => boolean): ((row: Cell[]) => number | undefined) => {
    const keyOf = (row: Cell[]): string => JSON.stringify(row.filter((_, other) => other !== axis && counts(other)));
    const groups = groupBy(candidates, (index) => keyOf(rows[index]));
    return (row) => {
      const group = groups.get(keyOf(row));
      return group?.length === 1 ? group[0] : undefined;
    };
  };
  const alike = finder(() => true);
  const alikeInSweep = finder((other) => swept[other] || swept[axis]);
  return rows.map((row) => (row[axis] === baseline ? undefined : (alike(row) ?? alikeInSweep(row))));
}

export function outlineOf({ study, scenario, warnings }: Manifest, demands: readonly Demand<StoredPoint>[]): Outline {
  const points = demands.map(({ point }) => point);
  const valueAt = ({ given, params }: StoredPoint, name: string): Cell =>
    cellOf(Object.hasOwn(given, name) ? given[name] : params[name]);
  const names = axisNames(study).filter((name) =>
    points.some((point) => valueAt(point, name) !== valueAt(points[0], name)),
  );
  const rows = points.map((point) => names.map((name) => valueAt(point, name)));

  const axis = study.compare === null ? -1 : names.indexOf(study.compare.by);
  const compare = axis < 0 ? undefined : { axis, baseline: cellOf(study.compare?.baseline) };
  const swept = names.map((name) => study.sweep.some((candidate) => candidate.name === name));
  const baselines = compare && baselinesOf(rows, axis, compare.baseline, swept);
  return {
    name: study.name,
    confidence: study.confidence,
    intervalMethod: study.intervalMethod,
    metrics: scenario.metrics,
    drift: scenario.drift,
    axes: names.flatMap((name) => scenario.parameters.filter((parameter) => parameter.name === name)),
    compare,
    points: demands.map(({ point: { id, unstable }, count }, index) => ({
      id,
      values: rows[index],
      replications: count,
      unstable,
      baseline: baselines?.[index],
    })),
    warnings: [...warnings, ...pointWarnings(points)],
  };
}
