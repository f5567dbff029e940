import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sharesOf, sobolCoordinates, valueAt } from '../../coordinator/study/sample-design.ts';
import { countBy } from '../../support/collections.ts';
import { series } from '../analysis/support.ts';
import { model, sandbox } from '../support/croupier.ts';

const MODEL = model(`params: z.object({ policy: z.enum(['a', 'b']).default('a'), u: z.number().positive().default(1),
    v: z.number().default(1), k: z.int().default(1) }),
  metrics: { y: { better: 'lower' } },
  run: ({ params: { u, v, k }, stream }) => ({ y: u * v + k + stream('noise').uniform() })`);
const boxWith = (study) => sandbox({ 'm.ts': MODEL, 's.yaml': `scenario: ./m.ts\nreplications: 3\n${study}\n` });

test("Sobol's points are SciPy's", () => {
  // Of the same text from scipy.stats.qmc.Sobol(32, scramble=False, bits=30).random(65536), times 2^30.
  const text = series(32, (dimension) => sobolCoordinates(dimension, 65_536).join()).join(';');
  expect(createHash('sha256').update(text).digest('hex')).toBe(
    '9175f5753450d7acf65d87bae0309746c4b17ec5adc512c774e1848a2a56874c',
  );
});

test.each(['lhs', 'sobol'])('%s fills every stratum of a log range, and gives whole numbers equal shares', (method) => {
  const values = (range) => sharesOf(method, 3, 64).map((share) => valueAt(share, range));
  const strata = values({ from: 1, to: 2 ** 64, logarithmic: true }).map((value) => Math.floor(Math.log2(value)));
  expect(strata.sort((a, b) => a - b)).toEqual(series(64, (at) => at));
  expect(Object.fromEntries(countBy(values({ from: -1, to: 2, whole: true }), String))).toEqual({
    '-1': 16,
    0: 16,
    1: 16,
    2: 16,
  });
});

test('a longer Sobol design extends a shorter one under any seed, and --set leaves the other values', async () => {
  const study = (count) =>
    `points: [{ policy: a }, { policy: b }]\nsample: { method: sobol, count: ${count}, ranges: { u: { from: 1, to: 2 }, v: { from: 0, to: 1 } } }`;
  const box = boxWith(study(4));
  await box.ok('run s.yaml --threads 1 --out short');
  box.write('s.yaml', `scenario: ./m.ts\nreplications: 3\n${study(16)}`);
  await box.ok('run s.yaml --threads 1 --out long --seed 9 --set u=3');
  const [short, long] = [await box.table('short', 'summary'), await box.table('long', 'summary')];
  expect([short.length, long.length, 'u' in long[0]]).toEqual([8, 32, false]);
  expect(long.slice(16, 20)).toMatchObject(short.slice(0, 4).map(({ v }) => ({ policy: 'b', v })));
  expect(box.read('long/report.html')).toMatch(/policy = b\.<\/strong> From 16 points/);
});

test('repeats are dropped with a warning', async () => {
  const { stderr } = await boxWith('sample: { count: 9, ranges: { k: { from: 1, to: 3 } } }').ok('check s.yaml');
  expect(stderr).toContain('s.yaml:3: the sample has 3 points and not 9');
});

test.each([
  ['policy: { from: 1, to: 2 }', 'policy cannot be sampled'],
  ['k: { from: 1, to: 2.5 }', 'a whole number, as k is'],
  ['u: { from: 0, to: 2, scale: log }', 'above 0 on a log scale'],
  ['u: { from: 2, to: 1 }', 'Swap from and to'],
  ['u: { from: -2, to: -1 }', 'u is -1.'],
  ['v: { from: 1, to: 2 }', 'v is sampled here and set at'],
])('the range %s is refused at its line', async (range, message) => {
  const box = boxWith(`params: { v: 2 }\nsample:\n  count: 4\n  ranges:\n    ${range}`);
  const { exitCode, stderr } = await box.start('check s.yaml');
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('s.yaml:7: ')]);
  expect(stderr).toContain(message);
});

test('robustness and heat maps are written, and go when the next study has none', async () => {
  const box = boxWith('sweep: { u: [1, 2], v: [1, 5] }\nrobustness: { along: u }');
  expect((await box.ok('run s.yaml --threads 1 --out r')).stdout).toContain('Robustness along u, from 1');
  expect(readdirSync(box.path('r/figures')).sort()).toEqual(['y.heatmap.svg', 'y.robustness.svg', 'y.svg']);
  expect(await box.csv('r', 'robustness')).toBe(box.read('r/robustness.csv'));
  await box.ok('run s.yaml --threads 1 --out r --set u=1');
  expect([readdirSync(box.path('r/figures')), existsSync(box.path('r/robustness.csv'))]).toEqual([['y.svg'], false]);
});
