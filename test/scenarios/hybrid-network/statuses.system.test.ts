import { expect, test } from 'vitest';
import { sandbox } from '../../support/croupier.ts';

async function summaryOf(study) {
  const box = sandbox({ 's.json': JSON.stringify({ scenario: 'hybrid-network', ...study }) });
  await box.ok('run s.json --threads 1 --out run --no-report');
  return (await box.table('run', 'summary')).filter(({ metric }) => metric === 'meanJobSec');
}

test('job times that depend on the ends of the run are ok only after a warm-up', async () => {
  const study = { params: { policy: 'packet-only' }, sweep: { warmupJobs: [0, 3000] }, replications: 40 };
  const [alone, warm] = await summaryOf(study);
  expect([alone.status, warm.status]).toEqual(['unreliable', 'ok']);
  expect(alone.high).toBeLessThan(warm.low);
});

test('rare failures raise the default count, and a count that is too small is not ok', async () => {
  const params = { policy: 'helios', jobs: 400, circuitMtbfSec: 200, circuitRepairSec: 0 };
  // A run lasts 20 s, so 300 replications expect 30 failures.
  expect(await summaryOf({ params })).toMatchObject([{ n: expect.closeTo(305, -1.1), status: 'ok' }]);
  expect(await summaryOf({ params, replications: 30 })).toMatchObject([{ status: 'unreliable' }]);
});
