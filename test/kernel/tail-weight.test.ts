import { beforeEach, expect, test } from 'vitest';
import { seededStreams } from '../../scenarios/kernel/index.ts';
import { takeTailWeight } from '../../scenarios/kernel/tail-weight.ts';

const random = seededStreams(1)(0)('tails');
beforeEach(() => void takeTailWeight());

function weightOf(draw, draws = 1) {
  for (let at = 0; at < draws; at++) draw();
  return takeTailWeight();
}

/** The share of the second moment beyond the chance `rarest`, by the midpoint rule over y = ln x. */
function integrated(densityOfLog, from, to, rarest) {
  const step = (to - from) / 200_000;
  let [chance, tail, whole] = [0, 0, 0];
  for (let y = to - step / 2; y > from; y -= step) {
    chance += densityOfLog(y) * step;
    whole += Math.exp(2 * y) * densityOfLog(y);
    if (chance <= rarest) tail = whole;
  }
  return tail / whole;
}

const lognormal = (sigma) => (y) => Math.exp(-((y / sigma) ** 2) / 2) / (sigma * Math.sqrt(2 * Math.PI));
const weibull = (shape) => (y) => shape * Math.exp(shape * y - Math.exp(shape * y));
const pareto =
  (shape, most = Infinity) =>
  (y) =>
    (shape * Math.exp(-shape * y)) / (1 - most ** -shape);

test.each([
  ['Pareto 2.5', () => random.pareto(2.5, 7), pareto(2.5), 0, 40],
  ['Pareto 3', () => random.pareto(3), pareto(3), 0, 40],
  ['lognormal 1.5', () => random.lognormal(3, 1.5), lognormal(1.5), -15, 25],
  ['lognormal 3', () => random.lognormal(0, 3), lognormal(3), -15, 45],
  ['Weibull 0.25', () => random.weibull(0.25, 2), weibull(0.25), -20, 20],
  ['bounded Pareto 1.5', () => random.boundedPareto(1.5, 2, 2e4), pareto(1.5, 1e4), 0, Math.log(1e4)],
  ['bounded Pareto 2', () => random.boundedPareto(2, 1, 1e4), pareto(2, 1e4), 0, Math.log(1e4)],
])('the weight of %s is the share of its second moment in one draw in a million', (_, draw, density, from, to) => {
  expect(weightOf(draw) / integrated(density, from, to, 1e-6)).toBeCloseTo(1, 2);
});

test('an infinite variance has the weight 1, and mild laws have none', () => {
  expect(weightOf(() => random.pareto(2))).toBe(1);
  expect(weightOf(() => random.boundedPareto(0.1, 1e-150, 1e150))).toBeLessThanOrEqual(1);
  const mild = () => [
    random.pareto(3.5),
    random.lognormal(0, 1),
    random.weibull(0.5),
    random.boundedPareto(1.1, 1, 100),
    random.boundedPareto(1, 5, 5),
    random.hyperexponential(1, 4),
  ];
  expect(weightOf(mild)).toBe(0);
});

test('many draws in a replication lighten every tail but a power law', () => {
  expect(weightOf(() => random.lognormal(0, 2), 1e5) / integrated(lognormal(2), -15, 30, 1e-7)).toBeCloseTo(1, 2);
  expect(weightOf(() => random.lognormal(0, 1.5), 1e6)).toBe(0);
  expect(weightOf(() => random.hyperexponential(1, 10))).toBeGreaterThan(0);
  expect(weightOf(() => random.hyperexponential(1, 10), 1000)).toBe(0);
  expect(weightOf(() => random.pareto(2.5), 1e6)).toBe(weightOf(() => random.pareto(2.5)));
});

test('the heaviest law counts, with its own draws alone, and only until the weight is taken', () => {
  for (const [heavy, light] of [
    [() => random.lognormal(0, 2), () => random.lognormal(0, 0.2)],
    [() => random.boundedPareto(1.5, 1, 1e4), () => random.boundedPareto(3, 1, 10)],
  ]) {
    const alone = weightOf(heavy);
    light();
    heavy();
    expect(weightOf(light, 1e5)).toBe(alone);
    expect(takeTailWeight()).toBe(0);
  }
});
