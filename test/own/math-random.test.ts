import { expect, test } from 'vitest';
import { replay } from '../../coordinator/replay.ts';
import { seededStreams } from '../../scenarios/kernel/index.ts';
import { sandbox } from '../support/croupier.ts';
import { ownThread, scenario } from '../support/own-thread.ts';

const DICE = { 'node_modules/dice/index.js': 'const { random } = Math; module.exports = () => random();' };
const valuesOf = ({ slices }) => slices[0].values.x;

/** The sum of the first two draws of a replication's stream. */
function twoDraws(seed, replication) {
  const stream = seededStreams(seed)(replication)('Math.random');
  return stream.uniform() + stream.uniform();
}

test.for([
  ['in run', 'run: () => ({ x: Math.random() + Math.random() })'],
  ['in a package that kept it while loading', 'run: () => ({ x: roll() + Math.random() })'],
  ['after an await', 'async run() { const a = roll(); await sleep(1); return { x: a + Math.random() }; }'],
  [
    'beside the timers of earlier replications',
    'async run() { const a = roll(); await sleep(5); setTimeout(roll, 1); return { x: a + roll() }; }',
  ],
  ['after a prepare that drew', 'prepare: () => roll(), run: () => ({ x: roll() + roll() })'],
])("Math.random draws from the replication's stream %s", async ([, members]) => {
  const top = "import roll from 'dice'; import { setTimeout as sleep } from 'node:timers/promises'; roll();";
  const run = await ownThread(DICE).load(scenario(members, top));
  expect(valuesOf(await run(0, 4))).toEqual([0, 1, 2, 3].map((replication) => twoDraws(1, replication)));
  expect(valuesOf(await run(2, 1, { seed: 7 }))).toEqual([twoDraws(7, 2)]);
});

test('what is drawn in loading, prepare and shared does not depend on the thread or on what it has cached', async () => {
  const run = await ownThread().load(
    scenario(
      `params: z.object({ k: z.number() }),
      prepare: ({ shared }) => [loaded, Math.random(), shared('a', [], () => Math.random()), Math.random()],
      run: ({ prepared, replication }) => ({ x: prepared[replication] })`,
      'const loaded = Math.random();',
    ),
  );
  const first = valuesOf(await run(0, 4, { params: { k: 1 } }));
  expect(new Set(first).size).toBe(4);
  expect(valuesOf(await run(0, 4, { params: { k: 2 } }))).toEqual(first);
  expect(valuesOf(await run(0, 4, { params: { k: 2 }, alone: 'thread' }))).toEqual(first);
});

test('a model keeps a Math.random of its own, and no other model finds it', async () => {
  const thread = ownThread();
  const members = 'run: () => ({ x: Math.random() + Math.random() })';
  const own = await thread.load(scenario(members, 'Math.random = () => 2;'));
  const other = await thread.load(scenario(members));
  expect([await own(), await other(), await own()].map(valuesOf)).toEqual([[4], [twoDraws(1, 0)], [4]]);
});

test("check draws as prepare does, and replay repeats the run and leaves its caller's process as it was", async () => {
  const box = sandbox({
    's.yaml': 'scenario: ./m.ts\nreplications: 2',
    'm.ts': scenario(
      `check: ({ warn }) => warn('drew ' + (loaded + Math.random())), prepare: () => loaded + Math.random(),
      async run({ prepared, replication }) { await 0; return { x: replication ? Math.random() : prepared }; }`,
      'const loaded = Math.random();',
    ),
  });
  const { stderr } = await box.ok('run s.yaml --threads 1 --no-report');
  const before = [Math.random, process.emit];
  const [first, second] = await Promise.all(
    [0, 1].map((replication) => replay(box.path('runs/s'), { replication, study: box.path('s.yaml') })),
  );
  expect([Math.random, process.emit]).toEqual(before);
  expect([first.metrics, second.metrics]).toEqual([first.stored, second.stored]);
  expect(stderr).toContain(`drew ${first.metrics.x}`);
});
