import type { Point, StudyDescription } from '../../analysis/results/study-description.ts';

export type Place = Pick<Point, 'values' | 'defaulted'>;

/**
 * The index of each point's baseline: the point that has the baseline value and is otherwise the same.
 *
 * Where one row of `points` alone has the baseline value, the other rows may have settings of their own, and then no
 * such point exists. `swept` is then given, and says which axes come from the sweep. The baseline is that row at the
 * same swept values, unless the two rows set some parameter to different values: that would compare unlike things.
 */
export function baselinesOf(
  points: readonly Place[],
  { axis, baseline }: NonNullable<StudyDescription['compare']>,
  swept?: readonly boolean[],
): (number | undefined)[] {
  const candidates = [...points.keys()].filter((index) => points[index].values[axis] === baseline);
  const finder = (counts: (other: number) => boolean): ((point: Place) => number | undefined) => {
    const keyOf = ({ values }: Place): string =>
      JSON.stringify(values.filter((_, other) => other !== axis && counts(other)));
    // Backwards, so that the first of several stands.
    const byKey = new Map<string, number>();
    for (const index of candidates.toReversed()) byKey.set(keyOf(points[index]), index);
    return (point) => byKey.get(keyOf(point));
  };
  const alike = finder(() => true);
  const alikeInSweep = swept && finder((other) => swept[other]);
  const clash = (a: Place, b: Place): boolean =>
    a.values.some(
      (value, other) =>
        other !== axis && value !== b.values[other] && ![a, b].some(({ defaulted }) => defaulted.includes(other)),
    );

  return points.map((point) => {
    if (point.values[axis] === baseline) return undefined;
    const found = alike(point) ?? alikeInSweep?.(point);
    return found === undefined || clash(point, points[found]) ? undefined : found;
  });
}
