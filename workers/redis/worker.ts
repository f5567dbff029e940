import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Job, WaitingError, Worker, type WorkerOptions } from 'bullmq';
import { IncompleteError } from '../../support/errors.ts';
import { ticker } from '../../support/ticker.ts';
import type { Timeouts } from '../../support/timeouts.ts';
import { within } from '../../support/timeouts.ts';
import { IsolatingPool, type Resources } from '../pool/isolating-pool.ts';
import type { Pool } from '../pool/pool.ts';
import type { RedisAddress } from './address.ts';
import { connect, connectToWrite, listen, quietMs } from './connect.ts';
import { Heartbeat } from './heartbeat.ts';
import { JobHandler } from './job-handler.ts';
import { newMember } from './member.ts';
import { PREFIX, queueName } from './protocol.ts';
import type { Secret } from './secret.ts';
import { Signer } from './signer.ts';

export interface ServeOptions extends Resources {
  readonly address: RedisAddress;
  readonly secret: Secret;
  readonly timeouts: Timeouts;
  /** Leave after this long without a shard. */
  readonly idleExitSeconds?: number;
  /** Give up on a Redis that has failed for this long. */
  readonly outageSeconds?: number;
  readonly signal: AbortSignal;
  readonly say: (message: string) => void;
  /** Called once Redis has been reached. */
  readonly onConnected?: () => void;
}

/** The workers of a queue should agree on these: the one with the longest times sets the pace of recovery for all. */
const queueRules = (timeouts: Timeouts): Omit<WorkerOptions, 'connection'> => ({
  prefix: PREFIX,
  // A job that a dead worker had taken but not yet claimed goes to another within these two times.
  lockDuration: timeouts.lockMs,
  stalledInterval: timeouts.heartbeatMs,
  // A job that stalls again is removed, and the coordinator issues its work afresh, so no shard is ever given up.
  maxStalledCount: 1,
  removeOnComplete: { count: 0 },
  removeOnFail: { count: 0 },
  runRetryDelay: 500,
  // The wait for a job must end before the connection is taken to have stalled.
  drainDelay: quietMs(timeouts) / 1000,
});
/** A thread rests after it has put a job back, so that another worker gets it. */
const PASS_MS = 250;
const GOODBYE_MS = 1000;

/** Runs the shards of every study on a Redis, until `signal` aborts or the idle time is up. */
export async function serve(options: ServeOptions, startPool = (): Pool => new IsolatingPool(options)): Promise<void> {
  const { address, secret, timeouts, threads, signal, say } = options;
  const { idleExitSeconds = Infinity, outageSeconds = Infinity } = options;
  const signer = new Signer(secret.text);
  const self = { ...newMember(signer, secret), threads };
  const redis = await connectToWrite(address, timeouts);
  const pool = startPool();
  const connections = [redis];
  try {
    const handler = new JobHandler({ worker: self.id, redis, pool, signer, timeouts, say });
    connections.push(await listen(address, timeouts, self.id, (text) => handler.hear(text)));
    // BullMQ wants commands to wait for a server that is away.
    const connection = await connect(address, timeouts, { enableOfflineQueue: true, maxRetriesPerRequest: null });
    connections.push(connection);
    options.onConnected?.();
    const capacity = `${threads} ${threads === 1 ? 'thread' : 'threads'}`;
    say(`Serving ${address.shown} on ${capacity} (build ${self.build}, with the secret in ${secret.source}).`);
    const heartbeat = new Heartbeat({ address, redis, self, handler, timeouts, say });
    await heartbeat.beat();

    const leaving = new AbortController();
    const stop = AbortSignal.any([signal, leaving.signal]);
    let idleMs = 0;
    const take = async (job: Job<unknown>, token?: string): Promise<void> => {
      if (handler.shuns(job.data, job.attemptsStarted)) {
        await job.moveToWait(token);
        await sleep(PASS_MS);
        throw new WaitingError();
      }
      idleMs = 0;
      if (!stop.aborted) await handler.handle(job.data).catch((error) => leaving.abort(error));
    };
    const rules = { connection, concurrency: threads, ...queueRules(timeouts) };
    // BullMQ retries by itself, and the heartbeat tells the user about Redis.
    const queue = new Worker(queueName(self.build, self.fingerprint), take, rules).on('error', () => {});
    const stopWatching = ticker(100, (awakeMs) => {
      idleMs = handler.held.size > 0 ? 0 : idleMs + awakeMs;
      if (idleMs > 1000 * idleExitSeconds) leaving.abort();
      if (performance.now() - (heartbeat.failingSince ?? Infinity) > 1000 * outageSeconds)
        leaving.abort(new IncompleteError(`Redis at ${address.shown} has been away for ${outageSeconds} s. Gave up.`));
    });
    void heartbeat.keepUntil(stop);

    if (!stop.aborted) await once(stop, 'abort');
    stopWatching();
    const closing = queue.close();
    handler.dropAll();
    // With Redis away there is nobody to say goodbye to, and coordinators miss this worker by themselves.
    await within(
      GOODBYE_MS,
      closing.then(() => heartbeat.leave()),
    ).catch(() => {});
    if (leaving.signal.reason instanceof IncompleteError) throw leaving.signal.reason;
  } finally {
    for (const connection of connections) connection.disconnect();
    await pool.destroy();
  }
}
