import type { Analysis } from '../analyse.ts';
import type { Point } from '../outline.ts';
import { shownCell, withSettings } from '../wording.ts';
import { MOST_SERIES } from './layout.ts';

/**
 * Where only some policies are given a setting, it becomes part of their names: 'daly' and 'fixed (interval = 600)'.
 * As an axis of its own, it would draw the other policies at a default that they may never use.
 */
export function withVariantsNamed(analysis: Analysis): Analysis {
  const { outline, results } = analysis;
  const { compare, points, axes } = outline;
  if (compare === undefined || typeof compare.baseline !== 'string') return analysis;
  const settings = [...axes.keys()].filter(
    (axis) => axis !== compare.axis && points.some(({ defaulted }) => defaulted.includes(axis)),
  );
  if (settings.length === 0) return analysis;

  const kept = [...axes.keys()].filter((axis) => !settings.includes(axis));
  const nameOf = (point: Point): string =>
    withSettings(shownCell(point.values[compare.axis]), outline, point, settings);
  if (new Set(points.map(nameOf)).size > MOST_SERIES) return analysis;
  const renamed = points.map((point) => ({
    ...point,
    values: kept.map((axis) => (axis === compare.axis ? nameOf(point) : point.values[axis])),
    defaulted: [],
  }));
  return {
    outline: {
      ...outline,
      axes: kept.map((axis) => axes[axis]),
      compare: { ...compare, axis: kept.indexOf(compare.axis) },
      points: renamed,
    },
    results: results.map((result, index) => ({ ...result, point: renamed[index] })),
  };
}
