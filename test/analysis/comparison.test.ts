import { mean, sampleStandardDeviation } from 'simple-statistics';
import { expect, test } from 'vitest';
import { findings } from '../../analysis/report/findings.ts';
import { seededStreams } from '../../scenarios/kernel/stream-source.ts';
import { analysed, series } from './support.ts';

const against = (baseline, point, options) => analysed([{ x: baseline }, { x: point }], options).comparisons[0];

// Student's (1908) hours of sleep gained under two drugs. R's paired t.test gives 1.58, from 0.7001142 to 2.4598858.
const FIRST = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2];
const SECOND = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];
const shifted = (values) => values.map((value) => value + 10);

test('a difference is paired, and is the point minus the baseline', () => {
  expect(against(FIRST, SECOND, { intervalMethod: 't' })).toMatchObject({
    baseline: 'p0',
    n: 10,
    difference: expect.closeTo(1.58, 12),
    low: expect.closeTo(0.7001142, 6),
    high: expect.closeTo(2.4598858, 6),
  });
});

test.each([
  ['higher', 'better', 'worse'],
  ['lower', 'worse', 'better'],
  ['neither', 'higher', 'lower'],
  [undefined, 'higher', 'lower'],
])('where %s is better, a rise is %s and a fall %s', (better, rise, fall) => {
  const options = { metrics: { x: { better } } };
  expect([against(FIRST, SECOND, options).verdict, against(SECOND, FIRST, options).verdict]).toEqual([rise, fall]);
});

test('equal pairs are the same, and equal means are merely unclear', () => {
  expect(against(FIRST, FIRST)).toMatchObject({ difference: 0, verdict: 'same', status: 'ok' });
  expect(against([1, 2, 3], [3, 2, 1])).toMatchObject({ difference: 0, verdict: 'unclear' });
});

test('a difference of rounding alone is no verdict', () => {
  const x = series(30, (at) => at + 1);
  expect(
    against(
      x,
      x.map((value) => value * (1 + Number.EPSILON)),
    ).verdict,
  ).toBe('unclear');
});

test('one pair decides nothing', () => {
  expect(against([1], [2])).toMatchObject({
    difference: 1,
    low: null,
    ratioLow: null,
    verdict: 'unclear',
    status: 'unreliable',
  });
});

test('an exact shift is reliable although rounding skews it', () => {
  const x = series(30, (at) => Math.sqrt(at) * 1000);
  expect(
    against(
      x,
      x.map((value) => value + 0.1),
    ),
  ).toMatchObject({ verdict: 'higher', status: 'ok' });
});

test("at each end of a ratio's interval, the t statistic of x - r·y is the critical value", () => {
  const [x, y] = [shifted(SECOND), shifted(FIRST)];
  const { ratio, ratioLow, ratioHigh } = against(y, x, { intervalMethod: 't' });
  const statistic = (r) => {
    const residuals = x.map((value, at) => value - r * y[at]);
    return (mean(residuals) / sampleStandardDeviation(residuals)) * Math.sqrt(10);
  };
  expect(ratio).toBeCloseTo(12.33 / 10.75, 12);
  expect(statistic(ratioLow)).toBeCloseTo(2.262157, 5);
  expect(statistic(ratioHigh)).toBeCloseTo(-2.262157, 5);
});

test('a ratio has no interval where its denominator may be 0', () => {
  expect(against(FIRST, SECOND)).toMatchObject({ ratioLow: null, ratioHigh: null });
  expect(against([0, 0, 0], [1, 2, 3])).toMatchObject({ difference: 2, ratio: null });
});

test.each([
  [
    'skewed values',
    {},
    1,
    1.5,
    (stream) => {
      const shared = stream.exponential();
      return [shared + stream.exponential(), shared + stream.exponential(2)];
    },
  ],
  [
    'rare proportions',
    { kind: 'proportion' },
    0.02,
    2,
    (stream) => {
      const u = stream.uniform();
      return [Number(u < 0.02), Number(u < 0.04)];
    },
  ],
])('differences and ratios of %s are covered 95%% of the time', (_, metric, difference, ratio, pair) => {
  const rows = series(2000, (trial) => {
    const stream = seededStreams(2)(trial)('pairs');
    const pairs = series(100, () => pair(stream));
    return against(
      pairs.map(([y]) => y),
      pairs.map(([, x]) => x),
      { metrics: { x: metric } },
    );
  });
  const misses = (low, high, truth) =>
    rows.filter((row) => row[low] !== null && (truth < row[low] || truth > row[high])).length;
  const allowed = 100 + 3 * Math.sqrt(2000 * 0.05 * 0.95);
  expect(rows.every(({ low }) => low !== null)).toBe(true);
  expect(misses('low', 'high', difference)).toBeLessThan(allowed);
  expect(misses('ratioLow', 'ratioHigh', ratio)).toBeLessThan(allowed);
});

test.each([
  ['no event at the point', { kind: 'proportion' }, (at) => at % 2, () => 0],
  ['no spread at the baseline', {}, () => 1, (at) => at % 7],
  ['a few rare events at the point', { kind: 'proportion' }, (at) => at % 2, (at) => Number(at === 1)],
])('with %s, a sound difference has no interval for its ratio', (_, metric, baseline, point) => {
  const row = against(series(100, baseline), series(100, point), { metrics: { x: metric } });
  expect(row).toMatchObject({
    status: 'ok',
    low: expect.any(Number),
    ratio: expect.any(Number),
    ratioLow: null,
    ratioHigh: null,
  });
});

test('pairs are the replications that both points have', () => {
  expect(against([1, undefined, 30, 400], [2, 20, undefined, 403])).toMatchObject({
    n: 2,
    difference: 2,
    status: 'partial',
  });
});

test('a failure on either side withholds the comparison', () => {
  expect(against([1, 2, Number.NaN], [5, 6, 7])).toMatchObject({
    difference: null,
    verdict: 'unclear',
    status: 'failed',
  });
});

test.each([
  [[0], 'better'],
  [[1], 'worse'],
  [[0, 1], 'unclear'],
])('with the points %j unstable, the second is %s whatever its numbers', (unstable, verdict) => {
  const row = against(FIRST, SECOND, { metrics: { x: { better: 'lower', steadyState: true } }, unstable });
  expect(row).toMatchObject({ difference: null, ratio: null, verdict, status: 'unstable' });
});

test('a sentence gives the verdict, the size and the interval', () => {
  const options = { metrics: { x: { label: 'sleep', unit: 'h', better: 'higher' } }, intervalMethod: 't' };
  const { analysis } = analysed([{ x: shifted(FIRST) }, { x: shifted(SECOND) }], options);
  expect(findings(analysis)[0].text).toContain(
    'p1 is better than p0: its sleep is 14.7% higher (difference 1.58 h, 95% interval 0.70 to 2.46).',
  );
});
