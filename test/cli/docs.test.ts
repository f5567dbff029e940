// The examples in the README and the docs, run as they are written.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/croupier.ts';

const pages = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const blocks = (page, language) =>
  [...readFileSync(page, 'utf8').matchAll(new RegExp(`^\`\`\`${language}\\n([^\`]*)^\`\`\``, 'gm'))].map(
    ([, text]) => text,
  );

const files = {
  'queue.ts': blocks('docs/own-scenario.md', 'ts')[0],
  'my-workflow.csv': blocks('docs/workflow.md', 'csv')[0],
};

test.each(pages.flatMap((page) => blocks(page, 'yaml').map((study, at) => [at + 1, page, study])))(
  'study %i of %s runs',
  async (_, __, study) => {
    const { stdout } = await sandbox({ ...files, 's.yaml': study }).ok('run s.yaml --replications 1');
    expect(stdout).toContain('mean');
  },
);

test("the README's commands on a study run", async () => {
  const box = sandbox({ 'study.yaml': blocks('README.md', 'yaml')[0] });
  let last = '';
  for (const line of blocks('README.md', 'sh')[2].trim().split('\n')) {
    last = (await box.ok(line.replace(/^npx croupier /, '').replace(/\s+#.*/, ''))).stdout;
  }
  expect(JSON.parse(last)[0]).toMatchObject({ policy: 'fausit', baseline: 'daly', n: 2000 });
});

test('the example scenario gives the waits of an M/M/1 queue, and the example script reads them', async () => {
  const page = 'docs/own-scenario.md';
  const box = sandbox({ ...files, 'study.yaml': blocks(page, 'yaml')[0], 'script.mjs': blocks(page, 'js')[0] });
  await box.ok('run study.yaml');
  const rows = await box.table('runs/study', 'summary');
  expect(rows.map(({ load }) => load)).toEqual([0.5, 0.8]);
  for (const { load, mean, sd, n } of rows)
    expect(Math.abs(mean - load / (1 - load))).toBeLessThan((5 * sd) / Math.sqrt(n));

  mkdirSync(box.path('node_modules'));
  symlinkSync(resolve('.'), box.path('node_modules/croupier'));
  expect((await box.spawn(process.execPath, ['script.mjs'])).stdout).toContain(String(rows[0].mean));
});

test('every link between pages leads to a file', () => {
  const links = pages.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https:|#)([^)#]+)/g)].map(([, target]) =>
      join(dirname(page), target),
    ),
  );
  expect(links.length).toBeGreaterThan(10);
  expect(links.filter((path) => !existsSync(path))).toEqual([]);
});
