import { expect, test } from 'vitest';
import { robustnessDisplay } from '../../analysis/report/display-tables.ts';
import { rankedCurves } from '../../analysis/results/robustness-curves.ts';
import { recordsOf } from '../../analysis/results/table-definition.ts';
import { ROBUSTNESS } from '../../analysis/results/tables.ts';
import { seededStreams } from '../../scenarios/kernel/stream-source.ts';
import { notesOf } from './report.ts';
import { analysed, series } from './support.ts';

/** A curve for each list of samples, along 0, 1, 2, ... */
function curves(samples, metric, { nominal = 0, ...options } = {}) {
  const { length } = samples[0];
  const { analysis } = analysed(
    samples.flat().map((x) => ({ x })),
    {
      metrics: { x: metric },
      axes: [{ name: 'policy' }, { name: 'error' }],
      robustness: { axis: 1, nominal, tolerance: 0.1 },
      place: (at) => ({
        values: [`p${Math.floor(at / length)}`, at % length],
        baseline: at < length ? undefined : at % length,
        nominal: at - (at % length) + nominal,
      }),
      ...options,
    },
  );
  return { analysis, rows: [...recordsOf(ROBUSTNESS.table({ analysis }))] };
}

const around = (mean) => series(20, (at) => mean * (1 + (at % 2 ? 0.01 : -0.01)));

test.each([
  ['lower', 10, 13, 0.3, 'no'],
  ['lower', 10, 5, -0.5, 'yes'],
  ['lower', 10, 11, 0.1, 'yes'],
  ['higher', 10, 13, 0.3, 'yes'],
  ['higher', 10, 5, -0.5, 'no'],
  ['neither', 10, 5, -0.5, 'no'],
  ['neither', 10, 10.5, 0.05, 'yes'],
  ['lower', -10, -5, 0.5, 'no'],
  ['higher', -10, -5, 0.5, 'yes'],
])(
  'where %s is better, %d to %d is a change of %d, and within a tenth: %s',
  (better, from, to, change, withinTolerance) => {
    expect(curves([[around(from), around(to)]], { better }).rows).toMatchObject([
      { change: 0, withinTolerance: 'yes' },
      { change: expect.closeTo(change, 12), withinTolerance, status: 'ok' },
    ]);
  },
);

test.each([1, -1])('for means of sign %d, bands cover the true change 19 times in 20', (sign) => {
  const rows = series(1500, (trial) => {
    const stream = seededStreams(3)(trial)('pairs');
    const shared = series(100, () => stream.exponential());
    const sample = (own) => shared.map((value) => sign * (value + stream.exponential(own)));
    return curves([[sample(1), sample(2)]], {}).rows[1];
  });
  const missed = rows.filter(({ low, high }) => !(low <= sign * 0.5 && sign * 0.5 <= high)).length / rows.length;
  expect(Math.abs(missed - 0.05)).toBeLessThan(3.5 * Math.sqrt((0.05 * 0.95) / rows.length));
});

test('a band that holds both large gains and large losses is unclear', () => {
  const wild = series(20, (at) => (at % 4 < 2 ? 30 : -10));
  expect(curves([[around(10), wild]], {}).rows[1].withinTolerance).toBe('unclear');
});

test('a nominal mean that is or may be 0 gives no change', () => {
  const zeros = series(20, () => 0);
  const noise = series(20, (at) => (at % 2 ? 1.01 : -1));
  const { rows } = curves(
    [
      [zeros, zeros, around(1)],
      [noise, around(-5), around(5)],
    ],
    { better: 'lower' },
  );
  expect(rows.filter(({ error }) => error > 0).map(({ change, withinTolerance }) => [change, withinTolerance])).toEqual(
    [
      [null, 'yes'],
      [null, 'no'],
      [null, 'yes'],
      [null, 'unclear'],
    ],
  );
});

test('an unstable nominal point is itself beyond tolerance, and leaves the others undecided', () => {
  const { rows } = curves([[around(1), around(1)]], { better: 'lower', steadyState: true }, { unstable: [0] });
  expect(rows).toMatchObject([
    { change: null, withinTolerance: 'no', status: 'unstable' },
    { change: null, withinTolerance: 'unclear', status: 'unstable' },
  ]);
});

test('curves rank by their worst change, the unstable last, and a range ends at its first breach', () => {
  const means = [
    [10, 10, 10, 10, 10],
    [10, 15, 10, 10.5, 12],
    [10.2, 10, 10, 9, 10.4],
  ];
  const options = { nominal: 2, unstable: [4] };
  const { analysis } = curves(
    means.map((curve) => curve.map(around)),
    { better: 'lower', steadyState: true },
    options,
  );
  expect(rankedCurves(analysis, 0).rankings).toMatchObject([
    [
      { nominal: 12, within: [0, 4], worst: { at: 4 }, beyondAt: [] },
      { nominal: 7, within: [2, 3], worst: { at: 1 }, beyondAt: [1, 4] },
      { nominal: 2, within: [0, 3], unstableAt: [4] },
    ],
  ]);
});

test("the ranking gives the worst change's own status, and says where the curve is in doubt", () => {
  const skewed = around(10).map((value, at) => (at === 0 ? value + 1 : value));
  const { analysis } = curves([[around(10), skewed, around(15)]], { better: 'lower' });
  expect(robustnessDisplay(analysis, 0, 9).rows[0].slice(-3)).toEqual(['2', 'ok', 'unreliable at 1']);
});

test('a curve that never moves has no range from 0 to 0', () => {
  const { analysis } = curves([[around(10), around(10)]], { better: 'lower' });
  expect(robustnessDisplay(analysis, 0, 9).rows[0].slice(-4)).toEqual(['0%', 'no spread', '1', 'ok']);
});

test('a note explains a change that is unreliable between two sound means', () => {
  const nominal = series(30, (at) => 100 + at);
  const notes = (shift) => {
    const { analysis, rows } = curves([[nominal, nominal.map((value, at) => value + shift(at))]], { better: 'lower' });
    return [rows[1].status, ...notesOf(analysis, [0])];
  };
  expect(notes((at) => 1 + (at % 2))).toEqual(['ok']);
  expect(notes((at) => (at === 15 ? 5 : 1))).toEqual([
    'unreliable',
    expect.stringMatching(/^Unreliable change from the nominal point at .*error = 1, for x: .* more replications/),
  ]);
});
