// What a command does not need, it neither loads nor does again.
import { appendFileSync, readFileSync, rmSync, statSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { sandbox } from '../support/croupier.ts';

const STUDY = 'scenario: checkpoint\nsweep: { policy: [daly, mirrored], mtbf: [20000, 40000] }\nreplications: 30\n';

test('libraries are loaded only when they are needed', async () => {
  const box = sandbox({ 's.yaml': STUDY });
  const loadedBy = async (words) => {
    const { stderr } = await box.ok(words, { env: { NODE_DEBUG: 'esm' } });
    const files = [...new Set(stderr.match(/file:\/\/\S+?\/dist\/[\w/-]+\.js/g))].map((url) => new URL(url));
    // A compiled file names each module that it holds.
    const loaded = stderr + files.map((file) => readFileSync(file, 'utf8')).join('');
    const names = ['bullmq', 'execa', 'ioredis', 'piscina', 'simple-statistics', 'vega'];
    return names.filter((name) => loaded.includes(`node_modules/${name}/`));
  };
  expect(await loadedBy('--help')).toEqual([]);
  expect(await loadedBy('run s.yaml')).toEqual(['piscina', 'simple-statistics', 'vega']);
  expect(await loadedBy('run s.yaml --workers 1')).toEqual(['simple-statistics']);
  expect(await loadedBy('run s.yaml --workers 1 --replications 31')).toContain('bullmq');
});

test('a finished study keeps its files, unless they or the study have changed', async () => {
  const box = sandbox({ 's.yaml': STUDY, 'wider.yaml': `${STUDY}confidence: 0.99\n` });
  const [summary, figure, report] = ['summary.csv', 'figures/makespan.svg', 'report.html'].map((file) =>
    box.path(`r/${file}`),
  );
  const { stdout } = await box.ok('run s.yaml --out r');
  const contents = () => [summary, figure].map((file) => readFileSync(file, 'utf8'));
  const [written, first] = [statSync(report).mtimeMs, contents()];
  expect((await box.ok('run s.yaml --out r')).stdout).toBe(stdout);
  expect(statSync(report).mtimeMs).toBe(written);

  for (const spoil of [() => rmSync(figure), () => appendFileSync(summary, 'a note')]) {
    spoil();
    await box.ok('run s.yaml --out r');
    expect(contents()).toEqual(first);
  }
  await box.ok('run wider.yaml --out r');
  expect(contents()[0]).not.toBe(first[0]);
  await box.ok('run s.yaml --out r --label tuesday');
  expect(contents()).toEqual(first);
  expect(readFileSync(report, 'utf8')).toContain('tuesday');
});

test('the benchmark says how to install a missing peer', async () => {
  const options = { preferLocal: true, reject: false, env: { PYTHON: 'no-python' } };
  const { exitCode, stderr } = await execa('tsx', ['bench/speed.ts', 'simpy'], options);
  expect(stderr).toContain('no-python -m pip install simpy numpy');
  expect(exitCode).toBe(1);
});
