// run --listen and worker --connection-file, as a batch job uses them.
import { existsSync, statSync } from 'node:fs';
import { Redis } from 'ioredis';
import { describe, expect, test } from 'vitest';
import { heldStudy } from '../support/cluster.ts';
import { until } from '../support/croupier.ts';
import { allGone, descendants, processes } from '../support/processes.ts';
import { freePort } from '../support/redis.ts';

const RUN = 'run s.yaml --no-report --listen 127.0.0.1 --connection-file c.json';
const WORKER = 'worker --connection-file c.json --threads 1';

describe.concurrent('a connection file', () => {
  test('is waited for, is private, and ends the workers when the run ends', async (context) => {
    const { box, holding, release, expectUndisturbed } = heldStudy(context);
    const options = { env: { XDG_CONFIG_HOME: box.path('config') } };
    const early = box.start(WORKER, options);
    await early.says('Waiting for c.json');
    const coordinator = box.start(RUN, options);
    await holding();
    expect(statSync(box.path('c.json')).mode & 0o777).toBe(0o600);
    const { url, secret } = JSON.parse(box.read('c.json'));
    const { port, password } = new URL(url);
    const stranger = new Redis({ port, host: '127.0.0.1' }).on('error', () => {});
    await expect(stranger.ping()).rejects.toThrow('NOAUTH');
    stranger.disconnect();
    const all = await processes();
    const family = [coordinator, early].flatMap(({ pid }) => descendants(all, pid));

    release();
    await expectUndisturbed(coordinator);
    expect(await early).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('The run has ended') });
    expect([existsSync(box.path('c.json')), await allGone(family.map(({ pid }) => pid))]).toEqual([false, true]);
    const seen = JSON.stringify([family, coordinator.said, early.said, box.read('runs/s/results.jsonl')]);
    expect([password, secret].filter((word) => word.length < 32 || seen.includes(word))).toEqual([]);
    expect(existsSync(box.path('config')), 'the secret was made for this run').toBe(false);
  });

  test('goes with a killed coordinator, and so do its workers', async (context) => {
    const { box, holding } = heldStudy(context);
    const coordinator = box.start(RUN);
    await coordinator.says('start it with: croupier worker --connection-file c.json');
    const worker = box.start(WORKER);
    await holding();
    coordinator.kill('SIGKILL');
    expect([(await worker).exitCode, existsSync(box.path('c.json'))]).toEqual([0, false]);
  });

  test('left by a job whose machine died is waited out until the job is requeued', async (context) => {
    const { box, holding, release, expectUndisturbed } = heldStudy(context);
    const options = { env: { TMPDIR: box.folder } };
    const first = [box.start(RUN, options), box.start(WORKER)];
    await holding();
    const all = await processes();
    const pids = first.flatMap(({ pid }) => [pid, ...descendants(all, pid).map((child) => child.pid)]);
    for (const signal of ['SIGSTOP', 'SIGKILL']) for (const pid of pids) process.kill(pid, signal);
    await until(() => allGone(pids), 'the job is gone');
    release();

    const worker = box.start(WORKER);
    await worker.says('or for a new c.json');
    await expectUndisturbed(box.start(RUN, options));
    expect((await worker).exitCode).toBe(0);
  });

  test.for([
    ['run s.yaml --listen 127.0.0.1', 'go together'],
    ['run s.yaml --listen 127.0.0.1 --connection-file s.yaml', 's.yaml is not a connection file'],
    ['run s.yaml --listen 127.0.0.1 --connection-file no/such/c.json', 'Cannot write to'],
    ['run s.yaml --listen 127.0.0.1:99999 --connection-file c.json', 'Cannot listen on "127.0.0.1:99999"'],
    ['worker --connection-file s.yaml', 's.yaml is not a connection file'],
  ])('"%s" is refused, and nothing is lost', async ([words, message], context) => {
    const { box } = heldStudy(context);
    expect(await box.start(words)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
    expect(box.read('s.yaml')).toContain('scenario');
  });

  test('names the port that was asked for, and workers may run here too', async (context) => {
    const { box, holding, release, expectUndisturbed } = heldStudy(context);
    const port = await freePort();
    const coordinator = box.start(`${RUN.replace('127.0.0.1', `127.0.0.1:${port}`)} --workers 1`);
    await holding();
    expect(box.read('c.json')).toContain(`@127.0.0.1:${port}"`);
    release();
    await expectUndisturbed(coordinator);
  });
});
