import { expect, test } from 'vitest';
import checkpoint from '../../../scenarios/checkpoint/index.ts';
import { ExecutionTotals } from '../../../scenarios/engines/checkpointing/metrics.ts';
import { OneCopy } from '../../../scenarios/engines/checkpointing/one-copy.ts';
import { checkpointPolicies } from '../../../scenarios/engines/checkpointing/policies/index.ts';
import { ProcessorTrace } from '../../../scenarios/engines/checkpointing/processor-trace.ts';
import { TracedPair } from '../../../scenarios/engines/checkpointing/traced-pair.ts';
import { expectAgreement, record } from './recording.ts';
import { scriptedGaps } from './scripted.ts';

test.each(checkpointPolicies.map(({ name }) => name))('the trace of %s adds up to its metrics', (policy) => {
  // In the second case a write outlasts the interval, so both copies of a pair write at once.
  for (const [checkpointCost, restartCost, interval] of [
    [60, 200, 500],
    [150, 300, 100],
    [60, 0, 300],
  ]) {
    const given = { policy, work: 20000, mtbf: 6000, intervalRule: 'fixed', checkpointCost, restartCost, interval };
    for (let seed = 1; seed <= 10; seed++) expectAgreement(record(checkpoint, given, { seed }), given);
  }
});

test('a copy that fails in a write and again in the restart has the trace worked out by hand', () => {
  const events = [];
  const tracer = {
    span: (_, name, start, end) => events.push(`${name} ${start}-${end}`),
    instant: (_, name, time) => events.push(`${name} ${time}`),
  };
  const copy = new OneCopy({ write: 10e6, restart: 20e6 }, scriptedGaps([105, 115]), new ExecutionTotals());
  copy.run(0, 200e6, 100e6, 1, new ProcessorTrace(tracer, 0).begin('task', 'original', 0));
  expect(events.join(', ')).toBe(
    'compute 0-100, unfinished checkpoint 100-105, failure 105, restart 105-115, failure 115, restart 115-135, ' +
      'compute 135-235, checkpoint 235-245, compute 245-345, task 0-345',
  );
});

test('a copy that has fallen behind is shown to catch up, and one that fails is not', () => {
  const instants = [];
  const tracer = { span() {}, instant: (track, name, time) => instants.push([track, name, time]) };
  const pair = new TracedPair(
    { write: 10e6, restart: 20e6 },
    scriptedGaps([300]),
    scriptedGaps([]),
    new ExecutionTotals(),
  );
  const track = (processor, copy, delay) => new ProcessorTrace(tracer, processor).begin('task', copy, 0, delay);
  pair.traceOn(track(0, 'original', 0), track(1, 'mirror', 230e6));
  // The mirror starts at 230, when the original has saved 200 s of work.
  expect(pair.run(0, 400e6, 100e6, 3, 230e6)).toBe(460e6);
  expect(instants.slice(0, 2)).toEqual([
    ['processor 1', 'catch-up', 230],
    ['processor 0', 'failure', 300],
  ]);
  expect(instants.filter(([, , time]) => time === 300)).toHaveLength(1);
});

test('the copies of a pair take turns at the marks, through the periods that are skipped too', () => {
  const given = { policy: 'mirrored', work: 2000, intervalRule: 'fixed', interval: 100, checkpointCost: 10 };
  const { spans } = record(checkpoint, { ...given, failureDistribution: 'none' });
  const writes = spans.filter(({ name }) => name === 'checkpoint').toSorted((a, b) => a.mark - b.mark);
  expect(writes.map(({ mark, track, start }) => [mark, track, start])).toEqual(
    Array.from({ length: 19 }, (_, at) => [at + 1, `processor ${(at + 1) % 2}`, 100 * (at + 1) + 10 * (at >> 1)]),
  );
});
