import { expect, test } from 'vitest';
import { sandbox } from '../../support/croupier.ts';

test('a study too small to meet its failures, or with a backlog that has not settled, is not ok', async () => {
  const study = {
    scenario: 'inter-dc',
    params: { transferPolicy: 'valley-fill' },
    points: [{}, { linkMtbfHours: 8760 }, { fillHeadroom: 0.99, deadlineHours: 8000 }],
    replications: 40,
  };
  const box = sandbox({ 's.json': JSON.stringify(study) });
  const { stdout, stderr } = await box.ok('run s.json --threads 1 --out run --no-report');
  const rows = await box.table('run', 'summary');
  const statuses = (name) => rows.filter(({ metric }) => metric === name).map(({ status }) => status);
  expect(statuses('meanTransferHours')).toEqual(['ok', 'unreliable', 'unreliable']);
  expect(statuses('billedGbps').slice(0, 2)).toEqual(['ok', 'unreliable']);
  expect(stdout + stderr).toContain('too few to expect 30 link failures');
});
