// The secret as the commands and the library use it.
import { chmodSync, copyFileSync, existsSync, readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { cluster } from '../support/cluster.ts';
import { sandbox, until } from '../support/croupier.ts';

const BUILT_IN = { 's.yaml': 'scenario: checkpoint\nreplications: 20' };
const homeIn = (box, folder) => ({ CROUPIER_SECRET: undefined, XDG_CONFIG_HOME: box.path(folder) });

describe.concurrent('the secret file', () => {
  test('is the same for processes that all make it at one moment', async ({ onTestFinished }) => {
    const box = sandbox({}, onTestFinished);
    await build({
      entryPoints: ['workers/redis/secret.ts'],
      bundle: true,
      platform: 'node',
      outfile: box.path('secret.cjs'),
    });
    // Each process goes through the same 200 new homes, so they meet at every step of making one.
    const script = `console.error('ready');
      process.stdin.resume().on('end', () => {
        for (let home = 0; home < 200; home++) {
          process.env.XDG_CONFIG_HOME = process.cwd() + '/homes/' + home;
          console.log(require('./secret.cjs').storedSecret().text);
        }
      });`;
    const rivals = Array.from({ length: 6 }, () => box.spawn(process.execPath, ['-e', script]));
    await Promise.all(rivals.map((rival) => rival.says('ready')));
    for (const rival of rivals) rival.stdin.end();
    const results = await Promise.all(rivals);
    const homes = [...Array(200).keys()].map((home) => `homes/${home}/croupier`);
    const stored = homes.map((home) => box.read(`${home}/secret`)).join('');
    for (const result of results) expect(result).toMatchObject({ stderr: 'ready\n', stdout: stored });
    expect(homes.flatMap((home) => readdirSync(box.path(home)))).toEqual(Array(200).fill('secret'));
  });

  test('that differs keeps a worker from even a built-in study, and the remedy that all give works', async (context) => {
    const { box, run, worker, status } = await cluster(context, BUILT_IN);
    const [ours, theirs] = ['a', 'b'].map((home) => box.path(`${home}/croupier/secret`));
    const coordinator = run('', homeIn(box, 'a'));
    const [stranger, other] = [worker(homeIn(box, 'b')), worker({ CROUPIER_SECRET: 'another' })];
    const told = (source) =>
      new RegExp(`different secrets. The coordinator's is in ${ours} .* the worker's in ${source} .* Copy`);
    for (const [side, source] of [
      [stranger, theirs],
      [coordinator, theirs],
      [other, 'CROUPIER_SECRET'],
      [coordinator, 'CROUPIER_SECRET'],
    ])
      await until(
        () => told(source).test(side.said),
        () => `it names ${source}. It said:\n${side.said}`,
      );
    await coordinator.says('No worker that is connected can compute');
    expect([await status(), box.computed('runs/s')]).toEqual([expect.stringMatching(told(theirs)), 0]);

    copyFileSync(ours, theirs);
    worker(homeIn(box, 'b'));
    expect([(await coordinator).exitCode, box.computed('runs/s')]).toEqual([0, 20]);
  });

  test('serves a script as it serves the command', async (context) => {
    const { box, redis, worker, release, expectUndisturbed } = await cluster(context);
    release();
    worker(homeIn(box, 'config'));
    const script = `import { runStudy } from '${pathToFileURL(resolve('dist/index.js'))}';
      await runStudy('s.yaml', { redis: '${redis.url}', report: false });`;
    box.write('script.mjs', script);
    await expectUndisturbed(box.spawn(process.execPath, ['script.mjs'], { env: homeIn(box, 'config') }));
  });

  test('is made by a run with workers, and not by threads, status, cancel or those who have the variable', async (context) => {
    const { box, redis, run, release, expectUndisturbed } = await cluster(context);
    release();
    const env = homeIn(box, 'config');
    await box.ok('run s.yaml --out threads --threads 1 --no-report', { env });
    await box.ok(`status --redis ${redis.url}`, { env });
    expect((await box.start(`cancel none --redis ${redis.url}`, { env })).stderr).toContain('There is no run');
    await box.ok(`worker --redis ${redis.url} --idle-exit 0.1`, { env: { ...env, CROUPIER_SECRET: 'given' } });
    expect(existsSync(box.path('config'))).toBe(false);
    await expectUndisturbed(run('--workers 1 --threads 1', env));
    expect(readdirSync(box.path('config/croupier'))).toEqual(['secret']);
  });

  test.for([
    ['cannot be made', { config: 'a file, where a folder should be' }, 'Cannot make or read the secret file'],
    ['others can read', { 'config/croupier/secret': 'long enough to be a secret' }, 'is open to other users'],
  ])('that %s stops both sides, but not a run with workers of its own', async ([, files, message], context) => {
    const { box, run, worker } = await cluster(context, { ...BUILT_IN, ...files });
    chmodSync(box.path(Object.keys(files)[0]), 0o644);
    const env = homeIn(box, 'config');
    for (const { exitCode, stderr } of await Promise.all([run('', env), worker(env)])) {
      expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
      expect(stderr.trimEnd().split('\n')).toHaveLength(1);
    }
    expect(existsSync(box.path('runs'))).toBe(false);
    const { exitCode, stderr } = await run('--workers 1 --threads 1', env);
    expect([exitCode, stderr]).toEqual([0, expect.stringMatching(`temporary secret.*${message}`)]);
  });
});
