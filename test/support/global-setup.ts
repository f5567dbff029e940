import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { obtainRedis } from './obtain-redis.ts';

/** The tests and every process that they start inherit this environment, so none meets the user's secret or Redis. */
export default async function setUp() {
  await obtainRedis();
  for (const name of ['CROUPIER_SECRET', 'CROUPIER_REDIS_URL', 'CROUPIER_TIMEOUTS']) delete process.env[name];
  const configuration = mkdtempSync(join(tmpdir(), 'ct-config-'));
  process.env.XDG_CONFIG_HOME = configuration;
  return () => rmSync(configuration, { recursive: true, force: true });
}
