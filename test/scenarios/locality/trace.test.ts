import { expect, test } from 'vitest';
import locality from '../../../scenarios/locality/index.ts';
import { record } from '../checkpoint/recording.ts';
import { policyNames, sum } from './support.ts';

const given = { servers: 12, racks: 3, load: 0.8, hotFraction: 0.3, hotServers: 3, warmup: 100, tasks: 500 };

test.each(policyNames)('the trace of %s adds up to its metrics', (policy) => {
  const { metrics, spans, counters } = record(locality, { ...given, policy });
  const measured = spans.filter((span) => span.measured);
  const mean = (value) => sum(measured.map(value)) / given.tasks;
  expect(measured).toHaveLength(500);
  expect(spans.length).toBeGreaterThanOrEqual(600);
  expect(new Set(spans.map(({ track }) => track)).size).toBe(12);
  expect(mean(({ start, end, wait }) => wait + end - start)).toBeCloseTo(metrics.meanCompletionTime, 9);
  expect(mean(({ name }) => name === 'local task')).toBeCloseTo(metrics.localFraction, 12);
  expect(mean(({ level }) => level === 2)).toBeCloseTo(metrics.remoteFraction, 12);

  // The area under the number of waiting tasks is the sum of their waits.
  const area = sum(
    counters.slice(1).map(({ time }, before) => (time - counters[before].time) * counters[before].value),
  );
  expect(area).toBeCloseTo(sum(spans.map(({ wait }) => wait)), 8);
});
