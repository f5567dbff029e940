import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { hostname } from 'node:os';
import { Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { builtInBundle } from '../bundle.ts';
import { hashOf } from '../content.ts';
import { within } from '../deadline.ts';
import { messageOf } from '../errors.ts';
import { BUILT_IN_SCENARIOS } from '../installation.ts';
import { ShardPool } from '../pool.ts';
import type { RedisAddress } from './address.ts';
import { connect } from './connect.ts';
import {
  buildId,
  type Job,
  jobSchema,
  keys,
  PREFIX,
  queueName,
  type Report,
  RUN_LIFETIME_SECONDS,
} from './protocol.ts';
import { HEARTBEAT_MS, signIn, signOut } from './roster.ts';

export interface ServeOptions {
  readonly address: RedisAddress;
  readonly threads: number;
  /** Leave after this long without a shard. */
  readonly idleExitSeconds?: number;
  readonly signal: AbortSignal;
  readonly say: (message: string) => void;
}

/** A dead worker's shard goes to another within these two times. All workers of a queue must agree on them. */
const RECOVERY = { lockDuration: 8000, stalledInterval: 2000 };
const GOODBYE_MS = 1000;

class ContentGone extends Error {}

/** Turns jobs into reports. */
class JobHandler {
  private readonly redis: Redis;
  private readonly pool: ShardPool;
  private readonly builtIn = new Map(BUILT_IN_SCENARIOS.map(builtInBundle).map(({ hash, text }) => [hash, text]));

  constructor(redis: Redis, pool: ShardPool) {
    this.redis = redis;
    this.pool = pool;
  }

  /** A job that is dropped here ends without a report; a coordinator that still wants it issues it again. */
  async handle(data: unknown, signal: AbortSignal): Promise<void> {
    const job = jobSchema.safeParse(data).data;
    // Code comes from this installation alone, so write access to Redis runs none.
    if (job === undefined || !this.builtIn.has(job.shard.code)) return;
    if (!(await this.redis.exists(keys.run(job.run)))) return;
    let report: Report;
    try {
      report = { type: 'result', result: await this.pool.run(job.shard, (hash) => this.fetch(job, hash)) };
    } catch (error) {
      if (signal.aborted || error instanceof ContentGone) return;
      report = { type: 'crash', host: hostname(), message: messageOf(error) };
    }
    const stream = keys.reports(job.run);
    await this.redis
      .multi()
      .xadd(stream, '*', 'report', JSON.stringify(report))
      .expire(stream, RUN_LIFETIME_SECONDS)
      .exec();
  }

  private async fetch(job: Job, hash: string): Promise<string> {
    const text = this.builtIn.get(hash) ?? (await this.redis.get(keys.content(job.run, hash)));
    if (text === null || hashOf(text) !== hash) throw new ContentGone();
    return text;
  }
}

/** Runs the shards of every study on a Redis, until `signal` aborts or the idle time is up. */
export async function serve({ address, threads, idleExitSeconds, signal, say }: ServeOptions): Promise<void> {
  const redis = await connect(address, { maxRetriesPerRequest: null });
  const id = randomUUID();
  const build = buildId();
  const pool = new ShardPool(threads, (error) => say(`A thread failed between shards: ${error.message}`));
  const handler = new JobHandler(redis, pool);
  const idle = new AbortController();
  const stop = AbortSignal.any([signal, idle.signal]);

  let running = 0;
  let lastBusy = performance.now();
  const worker = new Worker(
    queueName(build),
    async (job) => {
      running++;
      try {
        await handler.handle(job.data, stop);
      } finally {
        running--;
        lastBusy = performance.now();
      }
    },
    { connection: redis, prefix: PREFIX, concurrency: threads, ...RECOVERY },
  );
  // BullMQ retries by itself; the connection's own events below say what the user needs to know.
  worker.on('error', () => {});
  let connected = true;
  redis.on('reconnecting', () => {
    if (connected && !stop.aborted) say(`Lost Redis at ${address.shown}. Trying again until it is back.`);
    connected = false;
  });
  redis.on('ready', () => {
    say('Redis is back.');
    connected = true;
  });

  await signIn(redis, id, { build, threads });
  const heartbeat = setInterval(() => {
    if (connected) signIn(redis, id, { build, threads }).catch((error) => say(`Redis: ${messageOf(error)}`));
  }, HEARTBEAT_MS);
  const idleWatch = setInterval(() => {
    if (running === 0 && performance.now() - lastBusy > 1000 * (idleExitSeconds ?? Infinity)) idle.abort();
  }, 100);
  say(`Serving ${address.shown} on ${threads} ${threads === 1 ? 'thread' : 'threads'} (build ${build}).`);

  if (!stop.aborted) await once(stop, 'abort');
  clearInterval(heartbeat);
  clearInterval(idleWatch);
  const closing = worker.close();
  await pool.destroy();
  // With Redis away there is nobody to say goodbye to, and the roster forgets this worker by itself.
  await within(GOODBYE_MS, Promise.all([closing, signOut(redis, id)])).catch(() => {});
  redis.disconnect();
}
