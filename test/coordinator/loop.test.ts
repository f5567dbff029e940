// The real loop, against an executor that loses, repeats, reorders and cuts short its shards.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Backlog, SHARD_MS } from '../../coordinator/backlog.ts';
import { drive } from '../../coordinator/loop.ts';
import { RangeSet } from '../../coordinator/store/range-set.ts';
import { seededStreams } from '../../scenarios/kernel/stream-source.ts';

const numbersOf = ({ from, count }) => Array.from({ length: count }, (_, at) => from + at);
const fails = (replication) => replication % 17 === 3;

function unreliableExecutor(seed) {
  const chance = seededStreams(seed)(0)('faults');
  const waiting = [];
  const answer = ({ id, slices }) => ({
    id,
    slices: slices.slice(0, 1 + chance.integer(slices.length)).map(({ point, from, count: asked }) => {
      const count = chance.bernoulli(0.3) ? 1 + chance.integer(asked) : asked;
      const errors = numbersOf({ from, count })
        .filter(fails)
        .map((replication) => [replication, 'boom']);
      return { key: point.key, from, count, wallMs: count * chance.exponential(5), errors };
    }),
  });
  return {
    threads: 3,
    async submit(shards) {
      waiting.push(...shards);
    },
    async collect() {
      const at = chance.integer(waiting.length);
      const [shard] = chance.bernoulli(0.7) ? waiting.splice(at, 1) : [waiting[at]];
      if (chance.bernoulli(0.2)) return { results: [], lost: [shard.id] };
      const result = answer(shard);
      if (chance.bernoulli(0.1)) result.slices[0].from++;
      return { results: chance.bernoulli(0.2) ? [result, answer(shard)] : [result], lost: [] };
    },
  };
}

test('every missing replication reaches the log exactly once, whatever happens to the shards', async () => {
  const point = fc.record({ key: fc.constantFrom('a', 'b', 'c', 'd'), count: fc.integer({ min: 1, max: 300 }) });
  await fc.assert(
    fc.asyncProperty(
      fc.array(point, { minLength: 1, maxLength: 6 }),
      fc.nat(50),
      fc.nat(),
      async (points, stored, seed) => {
        const logged = [];
        const succeeded = new Map(points.map(({ key }) => [key, new RangeSet()]));
        for (const set of succeeded.values()) set.add({ from: 5, count: stored });
        const log = {
          lacking: (key, span) => succeeded.get(key).gaps(span),
          async appendResults(results) {
            for (const slice of results.flatMap(({ slices }) => slices)) {
              for (const from of numbersOf(slice)) {
                logged.push(`${slice.key}${from}`);
                if (!fails(from)) succeeded.get(slice.key).add({ from, count: 1 });
              }
            }
          },
        };
        const plan = () => points.map(({ key, count }) => ({ point: { key }, count }));
        const progress = await drive({ plan, log, executor: unreliableExecutor(seed), clock: () => 0 });

        const wanted = points.flatMap(({ key, count }) =>
          numbersOf({ from: 0, count })
            .filter((number) => number < 5 || number >= 5 + stored)
            .map((number) => `${key}${number}`),
        );
        expect(logged.sort()).toEqual([...new Set(wanted)].sort());
        expect([progress.done, progress.total]).toEqual([logged.length, logged.length]);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test('shards start at one replication, then grow to their measured cost and take in many cheap points', () => {
  const backlog = new Backlog();
  backlog.add(Array.from({ length: 1000 }, (_, at) => ({ point: { key: `k${at}` }, from: 0, count: 100 })));
  expect(backlog.take(2)).toMatchObject([{ from: 0, count: 1 }]);
  backlog.measure([{ key: 'k0', count: 1, wallMs: SHARD_MS / 250 }]);
  expect(backlog.take(2).map(({ count }) => count)).toEqual([99, 100, 51]);
});

test('a range set has the gaps of a plain set', () => {
  const span = fc.record({ from: fc.nat(60), count: fc.nat(12) });
  fc.assert(
    fc.property(fc.array(span), span, (added, asked) => {
      const set = new RangeSet();
      for (const each of added) set.add(each);
      const held = new Set(added.flatMap(numbersOf));
      expect(set.gaps(asked).flatMap(numbersOf)).toEqual(numbersOf(asked).filter((number) => !held.has(number)));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
