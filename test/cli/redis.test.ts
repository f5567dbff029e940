import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { execa } from 'execa';
import { Redis } from 'ioredis';
import { describe, expect, test } from 'vitest';
import { model, SLOW_STUDY, sandbox, until } from '../support/croupier.ts';
import { freePort, silentServer, startRedis } from '../support/redis.ts';

const PASSWORD = 'hunter2-secret';
const WORKFLOW = {
  's.yaml':
    'scenario: workflow\nparams: { workflow: w.csv, mtbf: 5000 }\nsweep: { policy: [daly, fausit] }\nreplications: 200',
  'w.csv': 'id,runtime,parents\na,3000,\nb,4000,a\nc,2000,a\nd,1000,b c\n',
};

async function processes() {
  const { stdout } = await execa('ps', ['-A', '-o', 'pid=,ppid=,stat=,args=']);
  const rows = stdout.split('\n').map((line) => /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*)/.exec(line));
  return rows
    .filter((row) => !row[3].startsWith('Z'))
    .map(([, pid, parent, , command]) => ({ pid: Number(pid), parent: Number(parent), command }));
}

const descendants = (all, pid) =>
  all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendants(all, child.pid)]);

describe('--workers', () => {
  async function running() {
    const box = sandbox({ 's.yaml': SLOW_STUDY });
    mkdirSync(box.path('tmp'));
    const coordinator = box.start('run s.yaml --workers 2 --replications 100000', { env: { TMPDIR: box.path('tmp') } });
    await until(() => box.computed('runs/s') > 0, 'workers deliver');
    const family = descendants(await processes(), coordinator.pid);
    const gone = async () => !(await processes()).some(({ pid }) => family.some((child) => child.pid === pid));
    return { box, coordinator, family, gone };
  }

  test.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
    ['SIGKILL', undefined],
  ])('has a private Redis, and %s leaves neither processes nor files', async (signal, status) => {
    const { box, coordinator, family, gone } = await running();
    expect(family.filter(({ command }) => command.includes(' worker '))).toHaveLength(2);
    const [folder] = readdirSync(box.path('tmp'));
    expect(statSync(box.path(`tmp/${folder}`)).mode & 0o777).toBe(0o700);
    const client = new Redis({ path: box.path(`tmp/${folder}/redis.sock`) });
    expect(await client.config('GET', 'port')).toEqual(['port', '0']);
    client.disconnect();

    coordinator.kill(signal);
    expect((await coordinator).exitCode).toBe(status);
    await until(gone, 'every child has ended');
    expect(readdirSync(box.path('tmp'))).toEqual([]);
  });

  test.each([
    ['its Redis', 'redis-server', 'Redis has stopped'],
    ["its Redis's keeper", 'redis-keeper', 'Redis has stopped'],
    ['every worker', ' worker ', 'Every worker has stopped'],
  ])('ends with status 3 when %s dies, and leaves nothing', async (_, victim, message) => {
    const { box, coordinator, family, gone } = await running();
    for (const { pid } of family.filter(({ command }) => command.includes(victim))) process.kill(pid, 'SIGKILL');
    const { exitCode, stderr } = await coordinator;
    expect([exitCode, stderr]).toEqual([3, expect.stringContaining(message)]);
    await until(gone, 'every child has ended');
    expect(readdirSync(box.path('tmp'))).toEqual([]);
  });

  test('says how to get Redis if it is not installed', async () => {
    const box = sandbox(WORKFLOW);
    const { exitCode, stderr } = await box.start('run s.yaml --workers 1', { env: { PATH: box.folder } });
    expect([exitCode, stderr]).toEqual([3, expect.stringContaining('apt install redis-server')]);
  });

  test("is refused for a user's own scenario, with what to do instead", async () => {
    const box = sandbox({ 's.yaml': 'scenario: ./m.ts', 'm.ts': model('metrics: { x: {} }, run: () => ({ x: 1 })') });
    const { exitCode, stderr } = await box.start('run s.yaml --workers 1');
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('--threads')]);
  });
});

describe('--redis', () => {
  test('a late worker gets the workflow through Redis, after the file is gone, and the run leaves no keys', async () => {
    const box = sandbox(WORKFLOW);
    await box.ok('run s.yaml --out local');
    const port = await freePort();
    const { client } = await startRedis(box, { port, password: PASSWORD });
    const url = `redis://:${PASSWORD}@127.0.0.1:${port}`;

    const coordinator = box.start(`run s.yaml --redis ${url}`);
    let said = '';
    coordinator.stderr.on('data', (data) => {
      said += data;
    });
    await until(() => said.includes(`croupier worker --redis redis://127.0.0.1:${port}`), 'it asks for a worker');
    box.write('w.csv', 'no longer a workflow');
    const worker = await sandbox().ok('worker --threads 1 --idle-exit 3', { env: { CROUPIER_REDIS_URL: url } });
    const { exitCode, stderr } = await coordinator;

    expect(exitCode).toBe(0);
    expect(await box.csv('runs/s', 'replications')).toBe(await box.csv('local', 'replications'));
    expect(await client.keys('*:run:*')).toEqual([]);
    const kept = ['run.json', 'results.jsonl', 'report.html'].map((name) => box.read(`runs/s/${name}`));
    expect([stderr, worker.stderr, ...kept].join()).not.toContain(PASSWORD);
  });

  test('shards that Redis loses run again, and count once', async () => {
    const box = sandbox({ 's.yaml': SLOW_STUDY });
    const { url, client } = await startRedis(box);
    const coordinator = box.start(`run s.yaml --redis ${url} --workers 1 --threads 1`);
    await until(() => box.computed('runs/s') > 0, 'the worker delivers');
    await client.flushall();
    expect(box.computed('runs/s')).toBeLessThan(180);
    expect((await coordinator).exitCode).toBe(0);
    await box.ok('run s.yaml --out local');
    expect([await box.csv('runs/s', 'replications'), box.computed('runs/s')]).toEqual([
      await box.csv('local', 'replications'),
      180,
    ]);
  });

  async function expectOutOfReach(box, url, reason) {
    const commands = [`run s.yaml --redis ${url}`, `worker --redis ${url}`].map((words) => box.start(words));
    for (const { exitCode, stdout, stderr } of await Promise.all(commands)) {
      expect([exitCode, stderr]).toEqual([3, expect.stringContaining(reason)]);
      expect(stdout + stderr).not.toContain(PASSWORD);
    }
  }

  test('a wrong or missing password is status 3, and is not printed', async () => {
    const box = sandbox(WORKFLOW);
    const port = await freePort();
    await startRedis(box, { port, password: 'another' });
    await expectOutOfReach(box, `redis://:${PASSWORD}@127.0.0.1:${port}`, 'the password is wrong');
    await expectOutOfReach(box, `redis://127.0.0.1:${port}`, 'needs a password');
    await expectOutOfReach(box, `redis://:another@127.0.0.1:${port}/99`, 'DB index');
  });

  test('a Redis that is full is status 3, with its reason', async () => {
    const box = sandbox(WORKFLOW);
    const { url, client } = await startRedis(box);
    await client.config('SET', 'maxmemory', '1');
    await expectOutOfReach(box, url, 'OOM');
  });

  test('a URL in the place of the study is not printed whole', async () => {
    const { exitCode, stderr } = await sandbox(WORKFLOW).start(`run --redis s.yaml REDIS://:${PASSWORD}'@127.0.0.1`);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(':***@127.0.0.1')]);
  });

  test('a closed port, a missing socket and a server that never answers are status 3', async () => {
    const box = sandbox(WORKFLOW);
    await expectOutOfReach(box, `redis://:${PASSWORD}@127.0.0.1:${await freePort()}`, 'ECONNREFUSED');
    await expectOutOfReach(box, `unix://${box.path('none.sock')}?password=${PASSWORD}`, 'ENOENT');
    const { port, close } = await silentServer();
    await expectOutOfReach(box, `redis://:${PASSWORD}@127.0.0.1:${port}`, 'no answer within 5 s').finally(close);
  });

  test.each([
    `--redis redis://:${PASSWORD}/x@127.0.0.1`,
    `--redis redis://:${PASSWORD}#@127.0.0.1`,
    `--rediss=redis://:${PASSWORD}@127.0.0.1`,
  ])('a mistyped "%s" is refused without being quoted', async (option) => {
    const { exitCode, stderr } = await sandbox(WORKFLOW).start(`run s.yaml ${option}`);
    expect(exitCode).toBe(2);
    expect(stderr).not.toContain(PASSWORD);
  });
});
