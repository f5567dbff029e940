import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { runOneByOne } from '../../workers/pool/isolating-pool.ts';
import { ownThread, scenario } from '../support/own-thread.ts';

const IMPORTS = `import fs, { readFileSync } from 'node:fs';
import * as promises from 'node:fs/promises';
import { execSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { env } from 'node:process';
import { promisify } from 'node:util';`;

const doing = (body, top = '') => scenario(`async run({ replication }) { ${body}; return { x: 1 }; }`, IMPORTS + top);
const digest = (text) => createHash('sha256').update(text).digest('hex').slice(0, 32);
const namesIn = ({ reads, slices }) => {
  expect(slices[0].errors).toEqual([]);
  return Object.keys(reads).sort();
};

test('a file is reported with the digest of its contents, however it is read', async () => {
  const ways = [
    'readFileSync(F)',
    "fs.readFileSync(Buffer.from(F), 'utf8')",
    "require('fs').readFileSync(F)",
    "createRequire(process.execPath)('node:fs').readFileSync(F)",
    'await promisify(fs.readFile)(F)',
    'await promises.readFile(F)',
    'await fs.promises.readFile(F)',
    'for await (const _ of fs.createReadStream(F));',
    "fs.readSync(fs.openSync(F, 'r+'), Buffer.alloc(1))",
    'await promisify(fs.open)(F)',
    '{ const handle = await promises.open(F); for await (const _ of handle.readLines()); }',
    'await fs.openAsBlob(F)',
    "fs.copyFileSync(F, 'copy'); readFileSync('copy')",
  ];
  const thread = ownThread(Object.fromEntries(ways.map((way, at) => [`data/${at}`, way])));
  const run = await thread.load(doing(ways.map((way, at) => way.replace(/\bF\b/, `'data/${at}'`)).join(';\n')));
  const { reads, slices } = await run();
  expect(slices[0].errors).toEqual([]);
  expect(reads).toEqual(Object.fromEntries(ways.map((way, at) => [`file data/${at}`, digest(way)])));
});

test('a folder is reported by its entries, and an existence test only for a file that is absent', async () => {
  const thread = ownThread({ 'data/inner/a': '', here: '' });
  const run = await thread.load(
    doing(`fs.readdirSync('data', { recursive: true });
      for (const name of ['here', 'gone']) { fs.existsSync(name); await promises.stat(name).catch(() => {}); }
      try { readFileSync('missing'); } catch {}`),
  );
  const first = await run();
  expect(namesIn(first)).toEqual(['file data', 'file data/inner', 'file gone', 'file missing']);
  thread.box.write('data/inner/b', '');
  thread.box.write('gone', 'back');
  const { reads } = await run();
  expect(Object.keys(reads).filter((name) => reads[name] !== first.reads[name])).toEqual([
    'file data/inner',
    'file gone',
  ]);
});

test('a variable is reported without its value, however it is read', async () => {
  const thread = ownThread({}, { A: 'first value', B: '', C: '1', SIM_F: '1', G: '1' });
  const run = await thread.load(
    doing(`process.env.A; const { B } = process.env; 'C' in process.env; env.D; Object.hasOwn(process.env, 'E');
      const copy = { ...process.env }; globalThis.process.env.G;
      Object.keys(env).filter((name) => name.startsWith('SIM_')).map((name) => env[name])`),
  );
  const result = await run();
  expect(namesIn(result)).toEqual(['A', 'B', 'C', 'D', 'E', 'G', 'SIM_F'].map((name) => `variable ${name}`));
  expect(JSON.stringify(result)).not.toContain('first value');
  expect(result.reads['variable B']).not.toBe(result.reads['variable D']);
});

test("what is not the model's input is not reported", async () => {
  const run = await ownThread({ count: '0' }).load(
    doing(`new console.Console(fs.createWriteStream('log')).log({ replication });
      ({ ...process.env }); JSON.stringify(process.env); Object.entries(env); for (const name in env) env[name];
      process.env.MINE = 'set'; process.env.MINE;
      readFileSync('/proc/self/stat');
      fs.writeFileSync('count', readFileSync('./count') + '1');
      if (!fs.existsSync('out')) fs.mkdirSync('out');
      await promises.appendFile('out/' + replication, 'x'); fs.readdirSync('out');
      if (!fs.existsSync('cache')) execSync('date > cache'); readFileSync('cache');
      execSync('echo $MINE-' + replication + ' > answer');
      if (!readFileSync('answer', 'utf8').includes('set-' + replication)) throw new Error('no answer');
      const folder = fs.mkdtempSync('scratch'); fs.existsSync(folder + '/a'); fs.rmSync(folder, { recursive: true })`),
  );
  const result = await run(0, 3);
  expect([namesIn(result), result.slices[0].count]).toEqual([[], 3]);
});

test('models on one thread keep their reads and their variables apart', async () => {
  const thread = ownThread({ a: '1', b: '2' });
  const a = await thread.load(doing('', "readFileSync('a'); process.env.SET_BY_A = '1';"));
  const b = await thread.load(doing("readFileSync('b'); if (env.SET_BY_A) throw new Error('shared')"));
  for (let round = 0; round < 2; round++) {
    expect(namesIn(await a())).toEqual(['file a']);
    expect(namesIn(await b())).toEqual(['file b', 'variable SET_BY_A']);
  }
});

test('a model is loaded again when a file that it read while loading has changed', async () => {
  const thread = ownThread({ mean: '1' });
  const run = await thread.load(scenario('run: () => ({ x })', `${IMPORTS} const x = Number(readFileSync('mean'));`));
  for (const mean of ['1', '2', '1']) {
    thread.box.write('mean', mean);
    expect(await run()).toMatchObject({ reads: { 'file mean': digest(mean) }, slices: [{ values: { x: [+mean] } }] });
  }
});

test.for([
  ['by its name', "readFileSync('mean')", false],
  ['through an open descriptor', '(fs.readSync(descriptor, byte, 0, 1, 0), byte)', false],
  ['one replication at a time', "readFileSync('mean')", true],
])('a shard ends before the replication that reads a changed file %s', async ([, reading, oneByOne]) => {
  const thread = ownThread({ mean: '1' });
  const taskOf = await thread.tasksOf(
    scenario(
      `run({ replication }) { if (replication === 2) execSync('printf 2 > mean'); return { x: Number(${reading}) }; }`,
      `${IMPORTS} const descriptor = fs.openSync('mean'); const byte = Buffer.alloc(1);`,
    ),
  );
  const run = (task) => (oneByOne ? runOneByOne(thread.pool, task) : thread.pool.run(task));
  for (const [from, mean] of [
    [0, 1],
    [2, 2],
  ]) {
    expect(await run(taskOf(from, 4 - from))).toMatchObject({
      reads: { 'file mean': digest(String(mean)) },
      slices: [{ count: 2, values: { x: [mean, mean] } }],
    });
  }
});

test('a shard gives the present state of what it is asked to inspect', async () => {
  const thread = ownThread({ a: '1' }, { A: '1' });
  const { reads } = await (await thread.load(doing("readFileSync('a'); env.A; env.B")))();
  const idle = await thread.load(doing(''));
  const inspect = Object.keys(reads);
  expect((await idle(0, 1, { inspect })).reads).toEqual(reads);
  rmSync(thread.box.path('a'));
  expect((await idle(0, 1, { inspect })).reads).toEqual({ ...reads, 'file a': 'absent' });
});

test('a file that stays as it is, is hashed once', async () => {
  const thread = ownThread({ big: 'x'.repeat(1e6) });
  const run = await thread.load(
    scenario(
      "run() { readFileSync('big'); return { x: bytesRead() }; }",
      `${IMPORTS} const bytesRead = () => Number(/rchar: (\\d+)/.exec(readFileSync('/proc/thread-self/io', 'utf8'))[1]);`,
    ),
  );
  // A file that has only just been written is hashed again.
  await sleep(50);
  const { x } = (await run(0, 11)).slices[0].values;
  expect((x[10] - x[0]) / 1e6).toBeCloseTo(10, 1);
});

test('a model that reads too many names is refused', async () => {
  const run = await ownThread().load(doing("for (let at = 0; at <= 10_000; at++) fs.existsSync('no' + at)"));
  expect((await run()).halt).toMatchObject({ cause: 'unfit', reason: expect.stringContaining('more than 10,000') });
});

test('a failure names a variable in the place of its value', async () => {
  const variables = { KEY: 'line "one"\nline two', URL: 'db://me:p+ss@host', USER_PART: 'db://me', SHORT: '1' };
  const thread = ownThread({}, variables);
  const messages = [
    "'cannot reach ' + env.URL + ' as ' + env.USER_PART + ', try ' + env.SHORT",
    "'bad key ' + env.KEY",
    'JSON.stringify({ key: env.KEY }) + encodeURIComponent(env.URL)',
    "'x'.repeat(490) + env.URL",
  ];
  const run = await thread.load(doing(`throw new Error([${messages}][replication])`));
  expect((await run(0, 4)).slices[0].errors.map(([, text]) => text)).toEqual(
    ['cannot reach $URL as $USER_PART, try 1', 'bad key $KEY', '{"key":"$KEY"}$URL', `${'x'.repeat(490)}$URL`].map(
      (message) => `${message}\nat m0.ts:8`,
    ),
  );
  const loading = await thread.load(doing('', "throw new Error('no ' + { ...env }.URL);"));
  expect((await loading()).halt.reason).toContain('no $URL (at m1.ts:6)');
});
