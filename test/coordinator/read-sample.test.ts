import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BLOCK_SIZE } from '../../analysis/results/study-description.ts';
import { indexLog } from '../../coordinator/store/log-index.ts';
import { encodeLine } from '../../coordinator/store/records.ts';
import { readSample } from '../../coordinator/store/result-reader.ts';
import { sandbox } from '../support/croupier.ts';

/** The value of each replication tells which line it came from, and every `period`th fails. */
function sliceOf({ from, count, period }, line) {
  const numbers = Array.from({ length: count }, (_, at) => from + at);
  const fails = (number) => number % period === 0;
  const values = { x: numbers.map((number) => (fails(number) ? null : 10 * number + line)) };
  const errors = numbers.filter(fails).map((number) => [number, `line ${line}`]);
  return { type: 'slice', key: 'k', from, count, cpuMs: 0, wallMs: 0, machine: 'm', values, errors };
}

test('across blocks, the first success of a replication stands, or else its latest failure', async () => {
  const box = sandbox();
  const upTo = (max) => fc.noBias(fc.integer({ min: 1, max }));
  const slice = fc.record({ from: upTo(2 * BLOCK_SIZE), count: upTo(2 * BLOCK_SIZE), period: upTo(5) });
  await fc.assert(
    fc.asyncProperty(fc.array(slice, { maxLength: 5 }), upTo(4 * BLOCK_SIZE), async (slices, wanted) => {
      const records = slices.map(sliceOf);
      box.write('results.jsonl', Buffer.concat(records.map(encodeLine)));
      const expected = [];
      for (const [line, { from, values }] of records.entries()) {
        for (const [at, value] of values.x.entries()) {
          if (from + at < wanted && typeof expected[from + at] !== 'number')
            expected[from + at] = value ?? `line ${line}`;
        }
      }
      const sample = readSample(await indexLog(box.folder), 'k', { from: 0, count: wanted }, ['x']);
      const rows = () =>
        [...sample.blocks()].flatMap(({ from, stored, columns, errors }) =>
          Array.from(stored, (flag, at) => (flag ? (errors.get(from + at) ?? columns[0][at]) : undefined)),
        );
      expect([rows().join(), rows().join()]).toEqual([expected.join(), expected.join()]);
    }),
    { seed: 1, numRuns: 25, endOnFailure: true },
  );
});
