// The whole path through a real Redis, in a few seconds. The other files of this folder go through each fault.
import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cluster } from '../support/cluster.ts';

test('a signed run on workers survives a killed one, and has the bytes of a run on threads', async (context) => {
  const { box, run, worker, holding, release, expectUndisturbed } = await cluster(context);
  const home = { CROUPIER_SECRET: undefined, XDG_CONFIG_HOME: box.path('config') };
  const workers = [worker(home), worker(home)];
  await Promise.all(workers.map((each) => each.says(`with the secret in ${box.path('config/croupier/secret')}`)));
  const coordinator = run('', home);
  const { worker: pid } = await holding();
  workers.find((each) => each.pid === pid).kill('SIGKILL');
  expect((await holding(2)).worker).not.toBe(pid);
  release();
  await expectUndisturbed(coordinator);
  expect(coordinator.said).toContain(`(process ${pid})`);
  expect(statSync(box.path('config/croupier/secret')).mode & 0o777).toBe(0o600);
});
