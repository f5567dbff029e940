import { expect, test } from 'vitest';
import { contestsOf } from '../../analysis/results/standings.ts';
import { seededStreams } from '../../scenarios/kernel/stream-source.ts';
import { notesOf, pageOf } from './report.ts';
import { analysed, series } from './support.ts';

const LOWER = { metrics: { x: { better: 'lower' } } };
const standing = ({ analysis }) => contestsOf(analysis, 1).contests[0].byMetric[0];

/** Policies that share one noise of sd 3, and each have their own of sd 1. */
function policies(trial, means, n = 20) {
  const stream = seededStreams(5)(trial)('policies');
  const shared = series(n, () => stream.normal(0, 3));
  return means.map((mean) => ({ x: shared.map((value) => 50 + mean + value + stream.normal()) }));
}

test('with two contenders, each interval is at 97.5%', () => {
  const rises = series(10, (at) => at + 1);
  const points = [series(10, () => 0), rises, rises].map((x) => ({ x }));
  const [{ high }] = analysed(points, { intervalMethod: 't' }).comparisons;
  // SciPy's t.ppf(0.9875, 9), and the sd of 1 to 10.
  expect(high).toBeCloseTo(5.5 + (2.68501085 * Math.sqrt(55 / 6)) / Math.sqrt(10), 6);
});

test('among six equal policies, a false verdict, ratio or exclusion comes in at most 5% of studies', () => {
  const trials = 2000;
  const studies = series(trials, (trial) => analysed(policies(trial, [0, 0, 0, 0, 0, 0]), LOWER));
  const rates = [
    ({ comparisons }) => comparisons.some(({ verdict }) => verdict !== 'unclear'),
    ({ comparisons }) => comparisons.some(({ ratioLow, ratioHigh }) => ratioLow > 1 || (ratioHigh ?? 1) < 1),
    (study) => standing(study).level.length < 5,
  ].map((wrong) => studies.filter(wrong).length / trials);
  for (const rate of rates) {
    expect(rate).toBeLessThan(0.05 + 3 * Math.sqrt((0.05 * 0.95) / trials));
    expect(rate).toBeGreaterThan(0.015);
  }
});

test('the best need not be the baseline, and keeps its equal beside it', () => {
  const { leader, level } = standing(analysed(policies(0, [5, 0, 9, 0]), LOWER));
  expect([leader, ...level].sort()).toEqual([1, 3]);
  expect(standing(analysed(policies(0, [5, 0, 9, 0]), { metrics: { x: { better: 'higher' } } }))).toMatchObject({
    leader: 2,
    level: [],
  });
});

test('stable beats unstable, a failed policy is not ruled out, and no direction means no best', () => {
  const points = policies(0, [0, 5, 9]);
  points[2].x[0] = Number.NaN;
  const metrics = { x: { better: 'lower', steadyState: true } };
  expect(standing(analysed(points, { metrics, unstable: [0] }))).toEqual({ leader: 1, level: [2], status: 'failed' });
  expect(standing(analysed(points))).toBeUndefined();
});

test('pairing saves the factor (var x + var y) / var(x - y)', () => {
  // y is ±3 and x - y is ±1, uncorrelated: (10 + 9) / 1.
  const y = series(100, (at) => (at % 2 ? 3 : -3));
  const x = y.map((value, at) => value + (at % 4 < 2 ? 1 : -1));
  expect(pageOf(analysed([{ x: y }, { x }]).analysis)).toContain('saved about 1,800 replications');
});

test('a ratio is judged on the pairs alone, although the baseline varies in its further replications', () => {
  const baseline = series(200, (at) => (at < 100 ? 1 : at % 3));
  const [row] = analysed([{ x: baseline }, { x: series(100, (at) => at % 7) }]).comparisons;
  expect(row).toMatchObject({ n: 100, status: 'ok', ratioLow: null });
});

test('an imprecise side marks the comparison, which keeps its verdict, and the report explains', () => {
  const [first, second] = policies(0, [0, 5], 60);
  const precision = { precision: 1e-4, absolute: 0, min: 30, max: 60, metrics: ['x'] };
  const { comparisons, analysis } = analysed([first, { x: second.x.slice(0, 45) }], { ...LOWER, precision });
  expect(comparisons[0]).toMatchObject({ n: 45, verdict: 'worse', status: 'imprecise' });
  expect(notesOf(analysis)[0]).toMatch(/^Imprecise at 2 points.*limit of 60 replications/);
  expect(pageOf(analysis)).toMatch(/45 to 60 replications at each.*With 45 .*starts at 30 replications/s);
});
