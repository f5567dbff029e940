/**
 * From a study's points to the marks of a figure: which parameter runs along it, which tells the lines apart and which
 * make panels, and which points fit. Users' text appears only as values, never as field names or expressions.
 */

import { distinctKeys } from '../../support/collections.ts';
import { counted, printable, wholeNumber } from '../../support/wording.ts';
import { placeOf, settingsOf, shownCell } from '../point-names.ts';
import type { Cell, DescribedPoint, StudyDescription } from '../results/study-description.ts';
import type { Estimate } from '../results/summary.ts';
import { SERIES } from './style.ts';

export const MAX_SERIES = SERIES.length;
export const MAX_PANELS = 12;
const MAX_ALONG_CURVE = 200;
/** Many curves get fewer values each. Every point drawn costs memory here, and time in the reader's browser. */
export const MAX_MARKS = 2400;
const MAX_ROWS = 40;

/**
 * Where only some policies are given a setting, it becomes part of their names: 'daly' and 'fixed (interval = 600)'.
 * As an axis of its own, it would draw the other policies at a default that they may never use.
 */
export function withVariantsNamed(study: StudyDescription): StudyDescription {
  const { compare, points, axes, robustness } = study;
  if (compare === undefined || typeof compare.baseline !== 'string') return study;
  const settings = [...axes.keys()].filter(
    (axis) =>
      axis !== compare.axis && axis !== robustness?.axis && points.some(({ defaulted }) => defaulted.includes(axis)),
  );
  if (settings.length === 0) return study;

  const kept = [...axes.keys()].filter((axis) => !settings.includes(axis));
  const nameOf = (point: DescribedPoint): string =>
    shownCell(point.values[compare.axis]) + settingsOf(study, point, settings);
  if (distinctKeys(points, nameOf).size > MAX_SERIES) return study;
  return {
    ...study,
    axes: kept.map((axis) => axes[axis]),
    compare: { ...compare, axis: kept.indexOf(compare.axis) },
    robustness: robustness && { ...robustness, axis: kept.indexOf(robustness.axis) },
    points: points.map((point) => ({
      ...point,
      values: kept.map((axis) => (axis === compare.axis ? nameOf(point) : point.values[axis])),
      defaulted: [],
    })),
  };
}

/** Each number is an index into the study's axes. */
export interface Layout {
  /** Undefined for a study of one point. */
  readonly along?: number;
  /** True for curves; false for a row per value. */
  readonly numeric: boolean;
  readonly series?: number;
  readonly panels: readonly number[];
  /** Axes that move together with the others, and so need no place of their own. */
  readonly dependents: readonly number[];
}

export function levelsOf({ points }: StudyDescription, axis: number): Cell[] {
  return [...distinctKeys(points, ({ values }) => values[axis])];
}

/** `wanted` is a numeric axis that must run along. */
export function layoutOf(study: StudyDescription, wanted?: number): Layout {
  const { points, compare } = study;
  const axes = [...study.axes.keys()];
  const levels = axes.map((axis) => levelsOf(study, axis));
  const isNumeric = (axis: number): boolean => levels[axis].every((value) => typeof value === 'number');
  const comparedFirst = (a: number, b: number): number => Number(b === compare?.axis) - Number(a === compare?.axis);
  /** Whether the values of other axes decide that of this one. */
  const follows = (axis: number, others: readonly number[]): boolean => {
    const seen = new Map<string, Cell>();
    return points.every(({ values }) => {
      const key = JSON.stringify(others.map((other) => values[other]));
      if (!seen.has(key)) seen.set(key, values[axis]);
      return seen.get(key) === values[axis];
    });
  };

  // Seeds have no order, so a curve along them shows nothing.
  const isSeed = (axis: number): number => Number(/^seed$|Seed$/.test(study.axes[axis].name));
  const curve =
    wanted ??
    axes
      .filter(isNumeric)
      .sort((a, b) => isSeed(a) - isSeed(b) || comparedFirst(b, a) || levels[b].length - levels[a].length)[0];
  const along: number | undefined = curve ?? compare?.axis ?? axes[0];
  const candidates = axes
    .filter((axis) => axis !== along)
    .sort((a, b) => comparedFirst(a, b) || Number(isNumeric(a)) - Number(isNumeric(b)));

  const placed = along === undefined ? [] : [along];
  const dependents: number[] = [];
  const panels: number[] = [];
  let series: number | undefined;
  for (const axis of candidates) {
    if (follows(axis, placed) && (axis !== compare?.axis || curve === undefined)) {
      dependents.push(axis);
      continue;
    }
    if (curve !== undefined && series === undefined && levels[axis].length <= MAX_SERIES) series = axis;
    else panels.push(axis);
    placed.push(axis);
  }
  return { along, numeric: curve !== undefined, series, panels, dependents };
}

/** What a figure shows of an estimate. */
export type Reading = Pick<Estimate, 'mean' | 'low' | 'high' | 'status'>;

export interface Mark extends Reading {
  /** Of its point. */
  readonly index: number;
  readonly at: number | string;
  readonly series: string;
  readonly panel: string;
}

export const hasMeans = (marks: readonly Reading[]): boolean => marks.some(({ mean }) => mean !== null);

/** At most `most` items, evenly spread, with the first and the last. */
export function evenlySpaced<Item>(items: readonly Item[], most: number): Set<Item> {
  if (items.length <= most) return new Set(items);
  return new Set(Array.from({ length: most }, (_, at) => items[Math.round((at * (items.length - 1)) / (most - 1))]));
}

export const omissionOf = (shown: number, points: number): string | undefined =>
  shown < points ? `Shows ${wholeNumber(shown)} of ${counted(points, 'point')}, evenly spread.` : undefined;

/** At most `most` of the values of a numeric axis, evenly spread from the lowest to the highest. */
export function spacedLevels(study: StudyDescription, axis: number, most: number): Set<Cell> {
  const ascending = levelsOf(study, axis).sort((a, b) => Number(a) - Number(b));
  return evenlySpaced(ascending, Math.floor(most));
}

/** The points in as many panels as a figure can hold, and how many marks each of those panels has room for. */
export function fittingPanels(study: StudyDescription, panels: readonly number[]): { indexes: number[]; room: number } {
  const { points } = study;
  const panelOf = (point: DescribedPoint): string => placeOf(study, point, panels);
  const kept = evenlySpaced([...distinctKeys(points, panelOf)], MAX_PANELS);
  return { indexes: [...points.keys()].filter((at) => kept.has(panelOf(points[at]))), room: MAX_MARKS / kept.size };
}

/** The indexes of the points that fit in a figure. */
export function selectPoints(study: StudyDescription, { along, numeric, series, panels }: Layout): number[] {
  const { indexes, room } = fittingPanels(study, panels);
  if (along === undefined) return indexes;
  const curves = series === undefined ? 1 : levelsOf(study, series).length;
  const kept = numeric
    ? spacedLevels(study, along, Math.min(MAX_ALONG_CURVE, room / curves))
    : evenlySpaced(levelsOf(study, along), MAX_ROWS);
  return indexes.filter((index) => kept.has(study.points[index].values[along]));
}

/** A mark for each of the points at `indexes` that has a reading. */
export function marksOf(
  study: StudyDescription,
  { along, numeric, series, panels }: Layout,
  indexes: readonly number[],
  readingAt: (index: number) => Reading | undefined,
): Mark[] {
  return indexes.flatMap((index) => {
    const [point, reading] = [study.points[index], readingAt(index)];
    if (reading === undefined) return [];
    const { mean, low, high, status } = reading;
    const value = along === undefined ? study.name : point.values[along];
    const at = numeric ? (value as number) : printable(shownCell(value));
    const name = series === undefined ? '' : printable(shownCell(point.values[series]));
    return { index, at, series: name, panel: printable(placeOf(study, point, panels)), mean, low, high, status };
  });
}
