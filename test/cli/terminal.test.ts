import { expect, test } from 'vitest';
import { forecastOf } from '../../coordinator/check/pilot.ts';
import { model, sandbox } from '../support/croupier.ts';

const MODEL = model(`params: z.object({ u: z.number().default(1) }),
  metrics: { first: {}, second: {}, fixed: {} },
  run: ({ params: { u }, stream }) => ({ first: u + stream('a').uniform(), second: 9 + stream('b').uniform(), fixed: 1 })`);
const run = (study) =>
  sandbox({ 'm.ts': MODEL, 's.yaml': `scenario: ./m.ts\n${study}\n` }).ok('run s.yaml --threads 1');

test('the terminal shows the metrics that were run to a precision, and counts the others in doubt', async () => {
  const { stdout, stderr } = await run('sweep: { u: [1, 2] }\nreplications: { precision: 0.1, metrics: [second] }');
  expect(stdout).toMatch(/^Second: second\n/);
  expect(stdout).not.toContain('first');
  expect(stderr).toContain('cautions on 1 other metric.');
  expect(stderr).not.toContain('Unreliable');
});

test('a sample shows its ranking, and then a few points', async () => {
  const { stdout } = await run('sample: { count: 32, ranges: { u: { from: 1, to: 9 } } }\nreplications: 20');
  expect(stdout).toMatch(/^First: first\nInfluence.*\nrank .*\n +1 +u .* shown\n[\s\S]*and 22 more points/);
});

test("the forecast for a cheap model includes the harness's own time", () => {
  // A run of this size was measured at 16.2 s of CPU.
  const pilot = { replications: 825_000, cpuSeconds: 4.1, wallSeconds: 4.1, timedPoints: 8 };
  const { seconds, cpuSeconds } = forecastOf(pilot, 7, 2);
  expect(Math.abs(cpuSeconds - 16.2)).toBeLessThan(1);
  expect(cpuSeconds - seconds).toBeCloseTo(4.1 / 2);
});
