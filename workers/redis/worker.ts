/** A worker process, from connecting to leaving: the workers' end of the protocol (see protocol.ts). */
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { IncompleteError } from '../../support/errors.ts';
import { ticker } from '../../support/ticker.ts';
import { within } from '../../support/timeouts.ts';
import { IsolatingPool } from '../pool/isolating-pool.ts';
import type { Pool, Resources } from '../pool/pool.ts';
import type { RedisAddress } from './address.ts';
import { connect, connectToWrite, describeFailure, listen } from './connect.ts';
import { JobHandler } from './job-handler.ts';
import { consumeJobs, type JobConsumer, removeUnusedQueues } from './job-queue.ts';
import { LEAVING_MS, queueName } from './protocol.ts';
import { type Member, newMember, STUDIES, type StudyEntry, WORKERS, whyNotComputing } from './registry.ts';
import type { Secret } from './secret.ts';
import { Signer } from './signer.ts';

export interface ServeOptions extends Resources {
  readonly address: RedisAddress;
  readonly secret: Secret;
  /** Leave after this long without a shard. */
  readonly idleExitSeconds?: number;
  /** Give up on a Redis that has failed for this long. */
  readonly outageSeconds?: number;
  readonly signal: AbortSignal;
  readonly say: (message: string) => void;
  /** Called once Redis has been reached. */
  readonly onConnected?: () => void;
}

/** Runs the shards of every study on a Redis, until `signal` aborts or the idle time is up. */
export async function serve(options: ServeOptions, startPool = (): Pool => new IsolatingPool(options)): Promise<void> {
  const { address, secret, timeouts, threads, say } = options;
  const signer = new Signer(secret.text);
  const self = { ...newMember(signer, secret), threads };
  const redis = await connectToWrite(address, timeouts);
  const pool = startPool();
  const connections = [redis];
  try {
    const handler = new JobHandler({ worker: self.id, redis, pool, signer, timeouts, say });
    connections.push(await listen(address, timeouts, self.id, (text) => handler.onMessage(text)));
    // BullMQ wants commands to wait for a server that is away.
    const forQueue = await connect(address, timeouts, { enableOfflineQueue: true, maxRetriesPerRequest: null });
    connections.push(forQueue);
    options.onConnected?.();
    const capacity = `${threads} ${threads === 1 ? 'thread' : 'threads'}`;
    say(`Serving ${address.shown} on ${capacity} (build ${self.build}, with the secret in ${secret.source}).`);
    await new ConnectedWorker(options, self, redis, handler).run(forQueue);
  } finally {
    for (const connection of connections) connection.disconnect();
    await pool.destroy();
  }
}

/** Takes jobs, keeps its entry in the registry fresh, and tells its user which studies it serves and how Redis is. */
class ConnectedWorker {
  /** Aborts when the worker decides to leave, with an IncompleteError if that is a failure. */
  private readonly leaving = new AbortController();
  private studies: readonly StudyEntry[] = [];
  private idleMs = 0;
  private outageSince?: number;

  constructor(
    private readonly options: ServeOptions,
    private readonly self: Member & { readonly threads: number },
    private readonly redis: Redis,
    private readonly handler: JobHandler,
  ) {}

  async run(forQueue: Redis): Promise<void> {
    const { self, redis, handler, leaving } = this;
    const { timeouts, signal } = this.options;
    const stop = AbortSignal.any([signal, leaving.signal]);
    // A coordinator takes the holder of a lease for dead unless it is in the registry, so this comes before any job.
    await this.heartbeat();
    const consumer = consumeJobs(forQueue, self, timeouts, async (data) => {
      this.idleMs = 0;
      if (!stop.aborted) await handler.handle(data).catch((error) => leaving.abort(error));
    });
    const stopTicker = ticker(100, (awakeMs) => this.checkTimeLimits(awakeMs));
    const heartbeats = this.sendHeartbeats(consumer, stop);

    if (!stop.aborted) await once(stop, 'abort');
    stopTicker();
    const leave = async (): Promise<void> => {
      const closing = consumer.close();
      handler.abortAll();
      await Promise.all([closing, heartbeats]);
      await WORKERS.unregister(redis, self.id);
      await removeUnusedQueues(redis, timeouts);
    };
    await within(LEAVING_MS, leave()).catch(() => {});
    if (leaving.signal.reason instanceof IncompleteError) throw leaving.signal.reason;
  }

  private checkTimeLimits(awakeMs: number): void {
    const { address, idleExitSeconds = Infinity, outageSeconds = Infinity } = this.options;
    this.idleMs = this.handler.active.size > 0 ? 0 : this.idleMs + awakeMs;
    if (this.idleMs > 1000 * idleExitSeconds) this.leaving.abort();
    if (performance.now() - (this.outageSince ?? Infinity) > 1000 * outageSeconds)
      this.leaving.abort(
        new IncompleteError(`Redis at ${address.shown} has been away for ${outageSeconds} s. Gave up.`),
      );
  }

  private async sendHeartbeats(consumer: JobConsumer, signal: AbortSignal): Promise<void> {
    while (await sleep(this.options.timeouts.heartbeatMs, true, { signal }).catch(() => false)) {
      await this.heartbeat();
      if (!signal.aborted) await this.pauseWhileUnfit(consumer);
    }
  }

  private async heartbeat(): Promise<void> {
    const { self, redis, handler } = this;
    const { address, timeouts, say } = this.options;
    try {
      this.noteStudies(await STUDIES.readLive(redis, timeouts));
      const active = [...handler.active.values()];
      await WORKERS.register(redis, {
        ...self,
        unfit: handler.unfit,
        busy: Math.min(active.length, self.threads),
        stragglers: active.flatMap(({ run, straggler }) => (straggler ? { ...straggler, run } : [])),
      });
      if (this.outageSince !== undefined) say('Redis is back.');
      this.outageSince = undefined;
    } catch (error) {
      if (this.outageSince === undefined)
        say(`Redis at ${address.shown} ${describeFailure(redis, error)}. Trying again until it is back.`);
      this.outageSince ??= performance.now();
    }
  }

  private noteStudies(studies: readonly StudyEntry[]): void {
    const known = new Set(this.studies.map(({ id }) => id));
    for (const study of studies.filter(({ id }) => !known.has(id))) {
      const why = whyNotComputing({ ...this.self, unfit: {} }, study);
      const name = `${study.name} (${study.id}, from ${study.host})`;
      this.options.say(why === undefined ? `Computing for ${name}.` : `Not computing for ${name}: ${why}`);
    }
    this.studies = studies;
    this.handler.abortOrphans(new Set(studies.map(({ id }) => id)));
  }

  /** A worker that can run none of its queue's studies leaves their jobs to others, instead of taking and ending them. */
  private async pauseWhileUnfit(consumer: JobConsumer): Promise<void> {
    const studies = this.studies.filter((study) => queueName(study) === queueName(this.self));
    const isUnfit = studies.length > 0 && studies.every(({ id }) => this.handler.isUnfitFor(id));
    if (isUnfit === consumer.isPaused()) return;
    // With `true`, BullMQ does not wait for running jobs to end.
    await (isUnfit ? consumer.pause(true) : consumer.resume());
  }
}
