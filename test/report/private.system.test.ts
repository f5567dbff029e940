// What the report, and the pages and formats of compare and history, say of the machine.
import { appendFileSync, chmodSync, cpSync, readdirSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { encodeLine } from '../../coordinator/store/records.ts';
import { model, sandbox } from '../support/croupier.ts';

const ENV = { CUSTOMER: 'northwind-ltd', SITE: 'harbourside', API_TOKEN: 'tok-5512-abc', DB: 'db://u:hunter2@h/x' };
const PRIVATE = /northwind|harbourside|tok-5512|hunter2|payroll/;

const MODEL = model(`params: z.object({
    input: z.string().default(''), site: z.string().default(process.env.SITE), key: z.string().default(''), shift: z.number().default(0) }),
  metrics: { t: { better: 'lower' } },
  check: ({ warn }) => warn('no cache for ' + process.env.CUSTOMER + ' in ' + process.cwd()),
  run({ params, replication, stream }) {
    if (params.input.endsWith('bad.csv') && replication === 3)
      throw new Error(['refused', params.input, process.env.API_TOKEN, new URL(process.env.DB).password].join(' '));
    return { t: params.shift + stream('a').uniform() };
  }`);

test('pages and formats hold no path and no value from the environment, also when they are made later', async () => {
  const box = sandbox({ 'm.ts': MODEL });
  const inputs = ['a/in.csv', 'b/in.csv', 'bad.csv'].map((name) => box.path(`payroll/${name}`));
  box.write('s.yaml', JSON.stringify({ scenario: './m.ts', sweep: { input: inputs }, replications: 10 }));
  const run = (words, env) => box.start(`run s.yaml --threads 1 ${words}`, { env });
  const { stderr } = await run(`--out n/1 --set key=${ENV.API_TOKEN}`, ENV);
  expect(stderr).toContain(`refused ${inputs[2]}`);
  await run('--out n/2 --set shift=1 --no-report', { ...ENV, SITE: 'harbourside-2' });

  const pages = [box.read('n/1/report.html'), box.read('n/1/figures/t.svg')];
  await box.ok('report n/1');
  const report = box.read('n/1/report.html');
  for (const said of ['refused …/bad.csv $API_TOKEN $DB', 'at m.ts:', 'no cache for $CUSTOMER', 'site = $SITE'])
    expect(report).toContain(said);
  expect(new Set(pages[1].match(/…\/in\.csv #\w+/g)).size).toBe(2);

  const [old, fresh, nights] = ['n/1', 'n/2', 'n'].map(box.path);
  for (const format of ['json', 'markdown', 'junit'])
    pages.push((await box.start(['compare', old, fresh, '--format', format, '--page', 'gate.html'])).stdout);
  const history = (await box.ok(['history', nights, '--format', 'json'])).stdout;
  expect(JSON.parse(history)[0].runs.map(({ directory }) => directory)).toEqual(['n/1', 'n/2']);
  for (const page of [...pages, history, box.read('gate.html'), box.read('history.html')].slice(2))
    expect(page).toContain('in.csv');
  for (const page of [...pages, report, history, box.read('gate.html'), box.read('history.html')]) {
    expect(page).not.toMatch(PRIVATE);
    expect(page).not.toContain(basename(box.folder));
  }
});

test('a policy that a variable also holds is still named', async () => {
  const box = sandbox({ 's.yaml': 'scenario: checkpoint\nreplications: 5' });
  await box.ok('run s.yaml --threads 1 --set policy=mirrored', { env: { POLICY: 'mirrored', JOB: 'checkpoint' } });
  expect(box.read('runs/s/report.html')).toMatch(/<dd>checkpoint \(code[\s\S]*policy = mirrored/);
});

test("a program's log reaches the terminal and not the report", async () => {
  const box = sandbox({
    'c.js': "console.error('opening the payroll'); process.exit(1);",
    's.yaml': 'scenario: { command: [node, c.js], metrics: [t] }\nreplications: 2',
  });
  expect((await box.start('run s.yaml --threads 1')).stderr).toContain('opening the payroll');
  expect(box.read('runs/s/report.html')).toContain('the command exited with status 1');
  expect(box.read('runs/s/report.html')).not.toContain('payroll');
});

test('the report of a run in format 1 has neither the last output of a halt nor the name of a machine', async () => {
  const box = sandbox();
  cpSync('test/fixtures/runs-v1/sweep', box.path('r'), { recursive: true });
  const log = box.read('r/results.jsonl').split(/(?<=\n)/);
  const [{ key }] = box.records('r', 'slice');
  const [machine] = box.records('r', 'machine');
  box.write('r/results.jsonl', log.filter((line) => !(line.includes('"slice"') && line.includes(key))).join(''));
  const reason = 'took down its command (SIGSEGV) on harbourside (its last output: payroll)';
  for (const record of [
    { ...machine, host: 'harbourside' },
    { type: 'abandoned', key, replication: 0, reason },
  ])
    appendFileSync(box.path('r/results.jsonl'), encodeLine(record));
  expect((await box.ok('report r')).stderr).toContain(reason);
  expect(box.read('r/report.html')).toContain('took down its command (SIGSEGV) on a machine.');
  expect(box.read('r/report.html')).not.toMatch(PRIVATE);
});

test('only its owner can read a stored input, also one that an earlier version left open', async () => {
  const box = sandbox({
    'w.csv': 'id,runtime,parents\npayroll,10,\n',
    's.yaml': 'scenario: workflow\nparams: { workflow: w.csv }\nreplications: 5',
  });
  const holders = () =>
    readdirSync(box.path('r'), { recursive: true })
      .map((name) => `r/${name}`)
      .filter((name) => statSync(box.path(name)).isFile() && box.read(name).includes('payroll'));
  for (let round = 0; round < 2; round++) {
    await box.ok('run s.yaml --threads 1 --out r');
    expect(holders().map((name) => statSync(box.path(name)).mode & 0o777)).toEqual([0o600]);
    chmodSync(box.path(holders()[0]), 0o644);
  }
});
