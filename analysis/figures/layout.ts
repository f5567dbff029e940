/** Decides which parameter runs along the figures, which tells the lines apart and which make panels. */
import { distinctKeys } from '../../support/collections.ts';
import type { Cell, Outline } from '../results/outline.ts';

export const MOST_SERIES = 10;

/** Each number is an index into the outline's axes. */
export interface Layout {
  /** Undefined for a study of one point. */
  readonly along?: number;
  /** True for curves; false for a row per value. */
  readonly numeric: boolean;
  readonly series?: number;
  readonly panels: readonly number[];
  /** Axes that move together with the others, and so need no place of their own. */
  readonly riders: readonly number[];
}

export function levelsOf({ points }: Outline, axis: number): Cell[] {
  return [...distinctKeys(points, ({ values }) => values[axis])];
}

/** `wanted` is a numeric axis that must run along. */
export function layoutOf(outline: Outline, wanted?: number): Layout {
  const { points, compare } = outline;
  const axes = [...outline.axes.keys()];
  const levels = axes.map((axis) => levelsOf(outline, axis));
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
  const isSeed = (axis: number): number => Number(/^seed$|Seed$/.test(outline.axes[axis].name));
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
  const riders: number[] = [];
  const panels: number[] = [];
  let series: number | undefined;
  for (const axis of candidates) {
    if (follows(axis, placed) && (axis !== compare?.axis || curve === undefined)) {
      riders.push(axis);
      continue;
    }
    if (curve !== undefined && series === undefined && levels[axis].length <= MOST_SERIES) series = axis;
    else panels.push(axis);
    placed.push(axis);
  }
  return { along, numeric: curve !== undefined, series, panels, riders };
}
