// A run does not put its results in the place of results that someone means to keep.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/croupier.ts';

const QUICK = '--threads 1 --no-report';
const study = (sweep) => `scenario: checkpoint\nsweep: { ${sweep} }\nreplications: 20\n`;
const snapshot = (box, run) =>
  readdirSync(box.path(run), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => box.read(`${entry.parentPath.slice(box.folder.length + 1)}/${entry.name}`));

test('a labelled run can be repeated and extended, and anything else needs --replace', async () => {
  const box = sandbox({ 's.yaml': study('policy: [young, daly]') });
  const label = () => JSON.parse(box.read('base/run.json')).origin.label;
  await box.ok(`run s.yaml ${QUICK} --out base --label v1.0`);
  await box.ok(`run s.yaml ${QUICK} --out base --replications 30`);
  expect(label()).toBe('v1.0');
  const before = snapshot(box, 'base');
  for (const [options, why] of [
    ['--replications 30 --seed 2', 'would replace its results. Changed since: the seed (1 to 2).'],
    ['--replications 30 --set mtbf=7200 --label v1.0', 'would replace its results. Changed since: mtbf'],
    ['--replications 10', 'would replace its results.'],
    ['--replications 30 --label v2.0', 'would label it "v2.0".'],
  ]) {
    const { exitCode, stderr } = await box.start(`run s.yaml ${QUICK} --out base ${options}`);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(`labelled "v1.0", and this command ${why}`)]);
    expect(stderr).toContain('--replace');
  }
  expect(snapshot(box, 'base')).toEqual(before);
  await box.ok(`run s.yaml ${QUICK} --out base --seed 2 --replace`);
  expect(label()).toBeUndefined();
});

test('two studies of one name do not share the default directory, and one study may be edited', async () => {
  const box = sandbox({ 'a/study.yaml': study('policy: [young]'), 'b/study.yaml': study('mtbf: [7200, 86400]') });
  await box.ok(`run a/study.yaml ${QUICK}`);
  box.write('a/study.yaml', study('policy: [young, daly]'));
  await box.ok(`run a/study.yaml ${QUICK}`);
  const before = snapshot(box, 'runs/study');
  const { exitCode, stderr } = await box.start(`run b/study.yaml ${QUICK}`);
  expect([exitCode, stderr]).toEqual([
    2,
    expect.stringMatching(/runs\/study .* another study of this name.*--replace/),
  ]);
  expect(snapshot(box, 'runs/study')).toEqual(before);
  await box.ok(`run b/study.yaml ${QUICK} --replace`);
  expect(box.read('runs/study/summary.csv')).toMatch(/^point,mtbf,/);
});
