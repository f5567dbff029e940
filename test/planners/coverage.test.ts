// A small form of `npm run bench:coverage`.
import { expect, test } from 'vitest';
import { DECLARED, HEAVY_DRAWS, LIGHT_TAILS } from '../../bench/coverage-shapes.ts';
import { coverageOf, isTooHigh } from '../../bench/coverage-trials.ts';

const STUDIES = 400;
const named = (shapes, wanted) => shapes.find(({ name }) => name === wanted).subject();

test.each(LIGHT_TAILS)('a run to a precision covers the mean of: $name', ({ subject }) => {
  const model = subject();
  for (const precision of model.means[0] < 0.1 ? [0.3] : [0.3, 0.1]) {
    const { covered } = coverageOf(model, { precision }, STUDIES);
    expect(isTooHigh(1 - covered, STUDIES), String(covered)).toBe(false);
  }
});

test('starting at 30 would not cover a rare delay under noise, and the check can tell', () => {
  const { covered } = coverageOf(named(LIGHT_TAILS, 'Delay in 2%, with noise'), { precision: 0.1, min: 30 }, STUDIES);
  expect(isTooHigh(1 - covered, STUDIES)).toBe(true);
});

test.each([
  ['a rare delay', () => DECLARED[0].subject(), { declared: { unstable: false } }],
  ['a rare phase', () => named(HEAVY_DRAWS, 'Hyperexponential, cv = 30'), { tailWeight: 0 }],
])('at the default count, %s is seldom ok and wrong, and often if the harness is not told of it', (_, make, untold) => {
  expect(isTooHigh(coverageOf(make(), undefined, STUDIES).okAndMissed, STUDIES)).toBe(false);
  expect(isTooHigh(coverageOf({ ...make(), ...untold }, undefined, STUDIES).okAndMissed, STUDIES)).toBe(true);
});
