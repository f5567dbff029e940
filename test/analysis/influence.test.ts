import { expect, test } from 'vitest';
import { cloudsOf, influenceOf } from '../../analysis/results/influence.ts';
import { sharesOf } from '../../coordinator/study/sample-design.ts';
import { seededStreams } from '../../scenarios/kernel/stream-source.ts';
import { analysed, series } from './support.ts';

/** `replicate` gives the replications at a point of the unit cube. */
function influence(method, dimensions, count, replicate) {
  const columns = series(dimensions, (dimension) => sharesOf(method, dimension, count));
  const rows = series(count, (at) => columns.map((column) => column[at]));
  const { analysis } = analysed(
    rows.map((row) => ({ x: replicate(row) })),
    {
      axes: series(dimensions, (axis) => ({ name: `u${axis}` })),
      compare: undefined,
      sample: { method, axes: series(dimensions, (axis) => axis) },
      place: (at) => ({ values: rows[at], baseline: undefined }),
    },
  );
  return influenceOf(analysis, cloudsOf(analysis.study)[0], 0);
}

test.each(['lhs', 'sobol'])("%s finds the first-order indices of Ishigami's function", (method) => {
  const { ranking } = influence(method, 3, 2048, (row) => {
    const [a, b, c] = row.map((share) => Math.PI * (2 * share - 1));
    return [Math.sin(a) + 7 * Math.sin(b) ** 2 + 0.1 * c ** 4 * Math.sin(a)];
  });
  // The variances of the three terms, in closed form. The second has no linear or monotone part.
  const parts = [(1 + (0.1 * Math.PI ** 4) / 5) ** 2 / 2, 49 / 8, (0.08 * Math.PI ** 8) / 225];
  const exact = [parts[0], parts[1], 0].map((part) => part / (parts[0] + parts[1] + parts[2]));
  expect(ranking.map(({ axis, evidence }) => [axis, evidence])).toEqual([
    [1, 'shown'],
    [0, 'shown'],
    [2, 'not shown'],
  ]);
  for (const { axis, share, standardError } of ranking) {
    expect(standardError).toBeLessThan(0.02);
    expect(Math.abs(share - exact[axis])).toBeLessThan(3 * standardError);
  }
});

test('pure noise is shown as an effect in at most 5% of studies, and is pointed out', () => {
  const studies = series(600, (trial) => {
    const stream = seededStreams(4)(trial)('noise');
    return influence('lhs', 4, 64, () => series(2, () => stream.exponential()));
  });
  const rate = studies.filter(({ ranking }) => ranking.some(({ evidence }) => evidence === 'shown')).length / 600;
  expect(rate).toBeLessThan(0.05 + 3 * Math.sqrt((0.05 * 0.95) / 600));
  expect(studies.reduce((sum, { noise }) => sum + noise, 0) / 600).toBeCloseTo(1, 1);
});

test('no parameter is shown to have an effect that it borrows in a short Sobol design', () => {
  const others = series(16, (active) =>
    influence('sobol', 16, 64, (row) => [row[active]]).ranking.filter(({ axis }) => axis !== active),
  );
  expect(new Set(others.flat().map(({ evidence }) => evidence))).toEqual(new Set(['not shown', 'entangled']));
});

test('too few points, or equal means, give no ranking', () => {
  expect(influence('lhs', 2, 8, ([u]) => [u]).ranking).toEqual([]);
  expect(influence('lhs', 2, 32, () => [0.1]).ranking).toEqual([]);
});
