// Runs the commands of docker-compose.yml with no Docker engine. A free loopback port stands in for the network.
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { sandbox, until } from '../support/croupier.ts';
import { obtainRedis } from '../support/obtain-redis.ts';
import { freePort } from '../support/redis.ts';

const SETTINGS = {
  REDIS_PASSWORD: `awkward p@ss:/?#%41 "q" 'r' \\x41 $HOME $(id) \`id\` é\nport 0 ${'a'.repeat(48)}`,
  CROUPIER_SECRET: 'a-secret-that-signs-jobs-and-results',
  STUDY_OWNER: '1234:1234',
  STUDY: 'my study.yaml',
};

/** The file's services, with `$$`, `${NAME:-default}` and `${NAME:?message}` replaced as Compose replaces them. */
function servicesWith(settings) {
  const interpolate = (text) =>
    text.replace(/\$\$|\$\{(\w+):([-?])([^}]*)\}/g, (_, name, operator, rest) => {
      if (name === undefined) return '$';
      if (!settings[name] && operator === '?') throw new Error(`${name}: ${rest}`);
      return settings[name] || rest;
    });
  const { services } = parse(readFileSync('docker-compose.yml', 'utf8'), { merge: true });
  return JSON.parse(JSON.stringify(services), (_, value) => (typeof value === 'string' ? interpolate(value) : value));
}

/** Starts the `redis` service. The programs that the images would hold note their arguments in `arguments.log`. */
async function stack(files) {
  const box = sandbox(files);
  const port = await freePort();
  const services = servicesWith(SETTINGS);
  const programs = {
    'redis-server': `exec '${await obtainRedis('redis-server')}' "$@" --bind 127.0.0.1 --port ${port}`,
    'redis-cli': `exec '${await obtainRedis('redis-cli')}' -p ${port} "$@"`,
    croupier: `exec '${process.execPath}' '${resolve('dist/croupier.js')}' "$@"`,
  };
  for (const [name, command] of Object.entries(programs)) {
    box.write(`bin/${name}`, `#!/bin/sh\necho ${name} "$@" >> '${box.path('arguments.log')}'\n${command}\n`);
    chmodSync(box.path(`bin/${name}`), 0o755);
  }
  const spawn = ([file, ...words], environment) =>
    box.spawn(
      file,
      words.map((word) => word.replace('@redis:6379', `@127.0.0.1:${port}`)),
      { env: { ...environment, PATH: `${box.path('bin')}${delimiter}${process.env.PATH}` } },
    );
  function start(name) {
    const { entrypoint = [], command, environment } = services[name];
    return spawn([...entrypoint, ...command], environment);
  }
  async function healthy(environment = services.redis.environment) {
    const [form, script] = services.redis.healthcheck.test;
    expect(form).toBe('CMD-SHELL');
    return (await spawn(['sh', '-c', script], environment)).exitCode === 0;
  }
  const server = start('redis');
  await until(healthy, 'Redis is healthy');
  return { box, port, server, start, healthy };
}

test.each(['REDIS_PASSWORD', 'CROUPIER_SECRET', 'STUDY_OWNER'])('%s is required', (name) => {
  expect(() => servicesWith({ ...SETTINGS, [name]: '' })).toThrow(name);
});

test('no service publishes a port, runs as root or has a secret in its command', () => {
  const services = servicesWith(SETTINGS);
  for (const { environment, ...service } of Object.values(services)) {
    expect(service.ports ?? service.network_mode).toBeUndefined();
    expect(service.user).not.toMatch(/^(root|0)(:|$)/);
    expect(JSON.stringify(service)).not.toMatch(/awkward|a-secret/);
  }
  const { worker, coordinator } = services;
  expect(worker.container_name, 'a fixed name would stop --scale').toBeUndefined();
  for (const service of [worker, coordinator]) {
    expect(service).toMatchObject({
      init: true,
      environment: { CROUPIER_SECRET: SETTINGS.CROUPIER_SECRET },
      depends_on: { redis: { condition: 'service_healthy' } },
    });
  }
  expect(coordinator).toMatchObject({ user: SETTINGS.STUDY_OWNER, volumes: [{ target: coordinator.working_dir }] });
});

test('Redis wants the password, evicts nothing and saves nothing, and its health check can fail', async () => {
  const { port, server, healthy } = await stack();
  function client(password) {
    const redis = new Redis({ host: '127.0.0.1', port, password, protocol: 2, enableReadyCheck: false });
    onTestFinished(() => redis.disconnect());
    return redis.on('error', () => {});
  }
  await expect(client().get('key')).rejects.toThrow('NOAUTH');
  const redis = client(SETTINGS.REDIS_PASSWORD);
  for (const [name, value] of Object.entries({ 'maxmemory-policy': 'noeviction', save: '', appendonly: 'no' }))
    expect(await redis.config('GET', name)).toEqual([name, value]);

  expect(await healthy({ REDISCLI_AUTH: 'wrong' })).toBe(false);
  server.kill('SIGTERM');
  expect((await server).exitCode).toBe(0);
  expect(await healthy()).toBe(false);
});

test('the coordinator and a worker give the tables of a plain run, with no password in any arguments', async () => {
  const study = 'scenario: checkpoint\nsweep: { policy: [daly, mirrored] }\nreplications: 200';
  const { box, start } = await stack({ [SETTINGS.STUDY]: study });
  const worker = start('worker');
  const { exitCode, stderr } = await start('coordinator');
  expect(exitCode, stderr).toBe(0);
  await box.ok(['run', SETTINGS.STUDY, '--out', 'plain', '--no-report']);
  for (const table of ['summary.csv', 'comparisons.csv', 'replications.csv'])
    expect(box.read(`runs/my study/${table}`)).toBe(box.read(`plain/${table}`));

  worker.kill('SIGTERM');
  expect((await worker).exitCode).toBe(143);
  expect(new Set(box.read('arguments.log').trim().split('\n'))).toEqual(
    new Set(['redis-server -', 'redis-cli ping', 'croupier worker --threads 1', 'croupier run my study.yaml']),
  );
});
