import { mkdirSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { model, sandbox } from '../support/croupier.ts';

test('points too large for memory are analysed through a temporary file, which leaves nothing behind', async () => {
  const n = 210_000;
  const metrics = Array.from({ length: 10 }, (_, at) => `m${at}`);
  const box = sandbox({
    'model.ts': model(`params: z.object({ policy: z.number().default(1) }),
      metrics: { ${metrics.map((name) => `${name}: {}`)} },
      run: ({ params, replication }) => ({ ${metrics.map((name, at) => `${name}: params.policy * replication + ${at}`)} })`),
    's.yaml': `scenario: ./model.ts\nsweep: { policy: [1, 3] }\nreplications: ${n}\n`,
  });
  mkdirSync(box.path('scratch'));
  await box.ok('run s.yaml --out r --threads 1', { env: { TMPDIR: box.path('scratch') } });
  expect(readdirSync(box.path('scratch'))).toEqual([]);

  // The numbers 0 to n - 1 have the mean (n - 1) / 2 and the sample variance n (n + 1) / 12.
  const [mean, sd] = [(n - 1) / 2, Math.sqrt((n * (n + 1)) / 12)];
  const summary = await box.table('r', 'summary');
  expect(summary.map((row) => row.mean)).toEqual(
    [1, 3].flatMap((policy) => metrics.map((_, at) => policy * mean + at)),
  );
  for (const row of summary) expect(row.sd / (row.policy * sd)).toBeCloseTo(1, 9);
  const comparisons = await box.table('r', 'comparisons');
  expect(comparisons.map((row) => [row.n, row.difference, row.ratio])).toEqual(
    metrics.map((_, at) => [n, 2 * mean, (3 * mean + at) / (mean + at)]),
  );

  const refused = await box.start('export r', { env: { TMPDIR: box.path('absent') } });
  expect([refused.exitCode, refused.stderr]).toEqual([3, expect.stringMatching(/absent.*set TMPDIR/)]);
});

test('exporting replications warns just when some have failed', async () => {
  const box = sandbox({
    'model.ts': model(`params: z.object({}), metrics: { x: {} },
      run: ({ replication }) => ({ x: 1 / (replication - 7) })`),
    's.yaml': 'scenario: ./model.ts\n',
  });
  const warningAfter = async (replications) => {
    await box.start(`run s.yaml --out r --threads 1 --replications ${replications}`);
    return (await box.ok('export r --table replications')).stderr;
  };
  expect(await warningAfter(10)).toMatch(/missing or have failed/);
  expect(await warningAfter(7)).toBe('');
});
