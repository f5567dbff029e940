import { expect, test } from 'vitest';
import { CrashIsolation } from '../../coordinator/dispatch/crash-isolation.ts';
import { InFlight } from '../../coordinator/dispatch/in-flight.ts';

const point = { key: 'k', params: { load: 1 }, inputs: {} };
const numbersOf = (slices) => slices.flatMap(({ from, count }) => Array.from({ length: count }, (_, at) => from + at));

test("a shard holds a point's key, parameters and inputs as plain data, and nothing else of it", () => {
  class PlannersPoint {
    row = 7;
    get key() {
      return point.key;
    }
    get params() {
      return point.params;
    }
    get inputs() {
      return point.inputs;
    }
  }
  const inFlight = new InFlight({ code: 'c', policies: {}, seed: 1, metrics: ['x'] });
  const shard = inFlight.add({ slices: [{ point: new PlannersPoint(), from: 3, count: 2, msEach: 1 }], budgetMs: 1 });
  expect(structuredClone(shard).slices).toEqual([{ point, from: 3, count: 2 }]);
});

test('a replication that kills every worker is found by halving, and no other is given up', () => {
  const isolation = new CrashIsolation(true);
  const waiting = [{ slices: [{ point, from: 0, count: 16 }] }];
  const [finished, abandoned, fatalSizes] = [[], [], []];
  for (const shard of waiting) {
    const numbers = numbersOf(shard.slices);
    if (!numbers.includes(11)) {
      finished.push(...numbers);
      continue;
    }
    fatalSizes.push(numbers.length);
    const { requeue, isolate = [], poison } = isolation.afterWorkerDeath(shard, shard.slices);
    waiting.push(...(requeue ? [{ slices: requeue }] : []), ...isolate);
    if (poison) abandoned.push(poison.replication);
  }
  expect(fatalSizes).toEqual([16, 16, 16, 16, 8, 4, 2, ...Array(12).fill(1)]);
  expect(abandoned).toEqual([11]);
  expect(finished.sort((a, b) => a - b)).toEqual([...Array(16).keys()].filter((number) => number !== 11));
});
