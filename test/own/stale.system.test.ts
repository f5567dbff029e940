// A result is that of the model as it is now: rows from before a change are neither reused nor mixed in.
import { cpSync, existsSync, rmSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { model, sandbox, until } from '../support/croupier.ts';

const RUN = 'run s.yaml --threads 1 --no-report';
const STUDY = 'scenario: ./m.ts\nreplications: 100\n';
const IMPORTS = `import { execFileSync } from 'node:child_process';\nimport { appendFileSync, readFileSync } from 'node:fs';\n`;
const modelOf = (members) => IMPORTS + model(`metrics: { x: {} }, ${members}`);
const meanIn = (box) => Number(parse(box.read('runs/s/summary.csv'), { columns: true })[0].mean);

/** Each gives the replication's number plus a shift, so the mean of n replications is (n - 1) / 2 plus that. */
const SHIFTED = {
  'a data file': {
    files: {
      'm.ts': modelOf("run: ({ replication }) => ({ x: replication + Number(readFileSync('shift', 'utf8')) })"),
    },
    named: 'the file shift',
  },
  'a variable': {
    files: { 'm.ts': modelOf('run: ({ replication }) => ({ x: replication + Number(process.env.SHIFT) })') },
    named: 'the variable SHIFT',
  },
  'a file that a child process reads': {
    files: {
      'm.ts': modelOf(
        "prepare: () => Number(execFileSync('cat', ['shift'])), run: ({ replication, prepared }) => ({ x: replication + prepared })",
      ),
    },
    named: 'outside the study (replication',
  },
  "a command's variable": {
    files: {
      's.yaml': 'scenario: { command: [node, m.cjs], metrics: [x], version: "1" }\nreplications: 100',
      'm.cjs': `require('readline').createInterface({ input: process.stdin }).on('line', (line) =>
        console.log(JSON.stringify({ x: JSON.parse(line).replication + Number(process.env.SHIFT) })));`,
    },
    named: 'outside the study (replication',
    variableOnly: true,
  },
};

test.for(Object.keys(SHIFTED))(
  'a change of %s is never answered from old rows, and undoing it finds them',
  async (kind) => {
    const { files, named, variableOnly } = SHIFTED[kind];
    const box = sandbox({ 's.yaml': STUDY, ...files });
    const runWith = (shift, options = '') => {
      if (!variableOnly) box.write('shift', String(shift));
      return box.ok(`${RUN}${options}`, { env: { SHIFT: String(shift) } });
    };
    await runWith(0);
    expect((await runWith(0)).stderr).toContain('all stored already');
    expect((await runWith(1000, ' --replications 200')).stderr).toContain(named);
    expect([meanIn(box), box.computed('runs/s')]).toEqual([1099.5, 300]);
    await runWith(0);
    expect([meanIn(box), box.computed('runs/s')]).toEqual([49.5, 300]);
  },
);

test('a change that moves one replication in a thousand is seen, also through workers', async () => {
  const box = sandbox({
    's.yaml': 'scenario: ./m.ts\nreplications: 1000',
    'm.ts': modelOf(
      "run: ({ replication }) => ({ x: replication === 777 ? Number(readFileSync('cost', 'utf8')) : 0 })",
    ),
  });
  for (const cost of [1000, 5000]) {
    box.write('cost', String(cost));
    await box.ok('run s.yaml --workers 1 --no-report');
    expect(meanIn(box)).toBe(cost / 1000);
  }
});

test('a file that changes while the study runs stops it, and the next command starts afresh', async () => {
  const box = sandbox({
    's.yaml': STUDY,
    shift: '0',
    hold: '',
    'm.ts': modelOf(`run({ replication }) {
      const x = replication + Number(readFileSync('shift', 'utf8'));
      if (replication === 50) execFileSync('sh', ['-c', 'touch held; while [ -e hold ]; do sleep 0.05; done']);
      return { x };
    }`),
  });
  const running = box.start(RUN);
  await until(() => existsSync(box.path('held')), 'replication 50 has started');
  box.write('shift', '1000');
  rmSync(box.path('hold'));
  expect(await running).toMatchObject({ exitCode: 3, stderr: expect.stringContaining('reads the file shift') });
  expect(Math.max(...box.records('runs/s', 'slice').flatMap(({ values }) => values.x))).toBeLessThanOrEqual(50);
  await box.ok(RUN);
  expect(meanIn(box)).toBe(1049.5);
});

test('a model that reads back what its own child process wrote is not taken to have changed', async () => {
  const box = sandbox({
    's.yaml': 'scenario: ./m.ts\nreplications: 20',
    'm.ts': modelOf(`run({ replication }) {
      execFileSync('sh', ['-c', 'echo ' + replication + ' > answer']);
      return { x: Number(readFileSync('answer', 'utf8')) };
    }`),
  });
  await box.ok(RUN);
  await box.ok(RUN);
  expect([meanIn(box), box.computed('runs/s')]).toEqual([9.5, 20]);
});

test('a finding of non-determinism outlasts a narrower study, another seed and a damaged line, until the code changes', async () => {
  const leaking = (step) =>
    `let queue = 0;\n${model(`params: z.object({ k: z.number() }), metrics: { x: {} }, run: ({ stream }) => ({ x: stream('x').uniform() + (queue += ${step}) })`)}`;
  const box = sandbox({ 's.yaml': `${STUDY}sweep: { k: [1, 2, 3] }`, 'm.ts': leaking(1) });
  async function expectFinding(options = '') {
    const { exitCode, stderr } = await box.start(`${RUN}${options}`);
    expect([exitCode, stderr]).toEqual([3, expect.stringContaining('non-deterministic')]);
    expect(box.read('runs/s/summary.csv')).not.toContain(',ok');
  }
  await expectFinding();
  box.write('runs/s/results.jsonl', box.read('runs/s/results.jsonl').replace('"mismatch"', '"mishmash"'));
  expect((await box.table('runs/s', 'summary')).map(({ status }) => status)).toEqual(Array(3).fill('unreliable'));
  await expectFinding(' --set k=3');
  // One replication cannot show leaked state, so only the earlier finding can be the reason here.
  await expectFinding(' --set k=4 --seed 2 --replications 1');
  box.write('m.ts', leaking(0));
  await box.ok(RUN);
  box.write('m.ts', leaking(1));
  await expectFinding(' --set k=5 --replications 1');
});

test.for([
  [
    'a model that cannot repeat',
    { 'm.ts': modelOf(`deterministic: false, run() { execFileSync('sh', ['wait.sh']); return { x: Date.now() }; }`) },
  ],
  [
    'a command with no version',
    {
      's.yaml': 'scenario: { command: [node, m.cjs], metrics: [x] }\nreplications: 10',
      'm.cjs': `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
        require('child_process').execFileSync('sh', ['wait.sh'], { cwd: process.env.BOX });
        console.log(JSON.stringify({ x: JSON.parse(line).seed }));
      });`,
    },
  ],
])('the finished results of %s stay readable until the next are finished', async ([, files]) => {
  const box = sandbox({
    's.yaml': 'scenario: ./m.ts\nreplications: 10',
    'wait.sh': 'while [ -e .git/hold ]; do touch .git/held; sleep 0.05; done',
    '.git/keep': '',
    ...files,
  });
  const env = { BOX: box.folder };
  await box.ok(RUN, { env });
  cpSync(box.path('runs/s'), box.path('runs/before'), { recursive: true });
  const finished = box.read('runs/s/replications.csv');
  box.write('.git/hold', '');
  const running = box.start(RUN, { env });
  await until(() => existsSync(box.path('.git/held')), 'the second run has started');
  running.kill('SIGTERM');
  await running;
  rmSync(box.path('.git/hold'));
  expect([box.read('runs/s/replications.csv'), await box.csv('runs/s', 'replications')]).toEqual([finished, finished]);
  // They can be a baseline, but must not pass for the interrupted candidate.
  await box.ok('compare runs/s runs/before');
  expect((await box.start('compare runs/before runs/s')).exitCode).toBe(3);
  await box.ok(RUN, { env });
  expect([JSON.parse(box.read('runs/s/run.json')).attempt, box.computed('runs/s')]).toEqual([1, 20]);
});

test('new labels reuse the stored rows and show in the report, and a unit that the model reads does not', async () => {
  const labelled = (text, unit) =>
    `${model(`description: '${text} model',
    params: z.object({ a: z.number().default(1).meta({ title: '${text} axis' }) }),
    metrics: { x: { label: '${text} metric', unit: UNIT } },
    run: ({ params, replication }) => ({ x: (params.a + replication) * (UNIT === 'ms' ? 1000 : 1) })`).replace(
      'export',
      `const UNIT = '${unit}';\nexport`,
    )}`;
  const box = sandbox({ 's.yaml': `${STUDY}sweep: { a: [1, 2, 3] }`, 'm.ts': labelled('first', 's') });
  await box.ok('run s.yaml --threads 1');
  box.write('m.ts', labelled('second', 's'));
  const { stdout, stderr } = await box.ok('run s.yaml --threads 1');
  expect([meanIn(box), box.computed('runs/s')]).toEqual([50.5, 300]);
  expect(stderr).toContain('all stored already');
  expect(stdout.toLowerCase()).toContain('second metric');
  const report = box.read('runs/s/report.html').toLowerCase();
  for (const what of ['axis', 'metric']) {
    expect([report.includes(`second ${what}`), report.includes(`first ${what}`)], what).toEqual([true, false]);
  }
  box.write('m.ts', labelled('second', 'ms'));
  await box.ok(RUN);
  expect([meanIn(box), box.computed('runs/s')]).toEqual([50_500, 600]);
});
