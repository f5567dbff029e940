import { distinctKeys } from '../../support/collections.ts';
import type { Outline, Point } from '../results/outline.ts';
import { shownCell, withSettings } from '../results/point-names.ts';
import { MOST_SERIES } from './layout.ts';

/**
 * Where only some policies are given a setting, it becomes part of their names: 'daly' and 'fixed (interval = 600)'.
 * As an axis of its own, it would draw the other policies at a default that they may never use.
 */
export function withVariantsNamed(outline: Outline): Outline {
  const { compare, points, axes, robustness } = outline;
  if (compare === undefined || typeof compare.baseline !== 'string') return outline;
  const settings = [...axes.keys()].filter(
    (axis) =>
      axis !== compare.axis && axis !== robustness?.axis && points.some(({ defaulted }) => defaulted.includes(axis)),
  );
  if (settings.length === 0) return outline;

  const kept = [...axes.keys()].filter((axis) => !settings.includes(axis));
  const nameOf = (point: Point): string =>
    withSettings(shownCell(point.values[compare.axis]), outline, point, settings);
  if (distinctKeys(points, nameOf).size > MOST_SERIES) return outline;
  return {
    ...outline,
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
