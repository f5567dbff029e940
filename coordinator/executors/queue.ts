import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { within } from '../../workers/deadline.ts';
import { IncompleteError, messageOf } from '../../workers/errors.ts';
import type { RedisAddress } from '../../workers/redis/address.ts';
import { connect } from '../../workers/redis/connect.ts';
import {
  buildId,
  decode,
  type Job,
  keys,
  PREFIX,
  queueName,
  RUN_LIFETIME_SECONDS,
  reportSchema,
} from '../../workers/redis/protocol.ts';
import { connectedWorkers } from '../../workers/redis/roster.ts';
import type { Shard, ShardResult } from '../../workers/shard.ts';
import { COLLECT_MS, type Collected, type Executor } from './executor.ts';

export interface QueueSetting {
  readonly address: RedisAddress;
  /** The text of each input, by hash. */
  readonly inputs: ReadonlyMap<string, string>;
  readonly description: string;
  readonly say: (message: string) => void;
}

const ANSWER_MS = 5000;
const UPKEEP_MS = 1000;
const LONELY_MS = 5000;
const LONGEST_OUTAGE_SECONDS = 60;

/** Hands shards to `croupier worker` processes through a BullMQ queue, and reads their reports from a stream. */
export class QueueExecutor implements Executor {
  readonly description: string;
  threads = 0;
  private readonly setting: QueueSetting;
  private readonly redis: Redis;
  private readonly queue: Queue<Job>;
  private readonly run = randomUUID();
  private readonly build = buildId();
  private readonly unanswered = new Set<number>();
  private lastUpkeep = -Infinity;
  private lastContact = performance.now();
  private lastWorker = performance.now();
  private complaint?: string;

  private constructor(setting: QueueSetting, redis: Redis) {
    this.description = setting.description;
    this.setting = setting;
    this.redis = redis;
    this.queue = new Queue(queueName(this.build), {
      connection: redis,
      prefix: PREFIX,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      streams: { events: { maxLen: 100 } },
    });
    // Every failure also reaches the call that met it.
    this.queue.on('error', () => {});
  }

  static async open(setting: QueueSetting): Promise<QueueExecutor> {
    return new QueueExecutor(setting, await connect(setting.address, { enableOfflineQueue: false }));
  }

  async submit(shards: readonly Shard[]): Promise<void> {
    for (const { id } of shards) this.unanswered.add(id);
    const jobs = shards.map((shard) => ({
      name: 'shard',
      data: { run: this.run, shard },
      opts: { jobId: this.jobId(shard.id) },
    }));
    // Jobs that fail to get there are found missing at the next upkeep, like any that Redis loses later.
    await within(ANSWER_MS, this.queue.addBulk(jobs)).catch((error) =>
      this.complain(`Redis took no jobs: ${messageOf(error)}`),
    );
  }

  async collect(): Promise<Collected> {
    const { address } = this.setting;
    try {
      const due = this.threads === 0 || performance.now() - this.lastUpkeep > UPKEEP_MS;
      // A job reports before it vanishes, so looking in this order never takes a finished one for lost.
      const vanished = due ? await this.upkeep() : [];
      const results = await this.readReports();
      this.lastContact = performance.now();
      if (results.length > 0) this.complaint = undefined;
      return { results, lost: vanished.filter((id) => this.unanswered.delete(id)) };
    } catch (error) {
      if (error instanceof IncompleteError) throw error;
      const trouble = this.redis.status === 'ready' ? `fails with "${messageOf(error)}"` : 'is out of reach';
      if (performance.now() - this.lastContact > 1000 * LONGEST_OUTAGE_SECONDS) {
        throw new IncompleteError(`Redis at ${address.shown} ${trouble}. Gave up after ${LONGEST_OUTAGE_SECONDS} s.`);
      }
      this.complain(`Redis at ${address.shown} ${trouble}. Trying again for ${LONGEST_OUTAGE_SECONDS} s.`);
      await sleep(COLLECT_MS);
      return { results: [], lost: [] };
    }
  }

  async close(): Promise<void> {
    const contents = [...this.setting.inputs.keys()].map((hash) => keys.content(this.run, hash));
    const tidy = async (): Promise<void> => {
      await this.redis.del(keys.run(this.run), keys.reports(this.run), ...contents);
      await Promise.all([...this.unanswered].map((id) => this.queue.remove(this.jobId(id))));
      await this.queue.close();
    };
    // With Redis away, the keys expire and workers drop the jobs.
    await within(UPKEEP_MS, tidy()).catch(() => {});
    this.redis.disconnect();
  }

  /** BullMQ refuses a job id that is a number or has a colon. */
  private jobId(shard: number): string {
    return `s-${this.run}-${shard}`;
  }

  private complain(message: string): void {
    if (message !== this.complaint) this.setting.say(message);
    this.complaint = message;
  }

  /** Renews this run's keys, counts the workers, and finds the jobs that are no longer in the queue. */
  private async upkeep(): Promise<number[]> {
    await within(ANSWER_MS, this.redis.set(keys.run(this.run), this.build, 'EX', RUN_LIFETIME_SECONDS));
    for (const [hash, text] of this.setting.inputs) {
      const key = keys.content(this.run, hash);
      if (await within(ANSWER_MS, this.redis.expire(key, RUN_LIFETIME_SECONDS))) continue;
      await within(1000 * LONGEST_OUTAGE_SECONDS, this.redis.set(key, text, 'EX', RUN_LIFETIME_SECONDS));
    }
    await within(ANSWER_MS, this.countThreads());
    const ids = [...this.unanswered];
    const states = await within(ANSWER_MS, Promise.all(ids.map((id) => this.queue.getJobState(this.jobId(id)))));
    this.lastUpkeep = performance.now();
    return ids.filter((_, at) => states[at] === 'unknown');
  }

  private async countThreads(): Promise<void> {
    const workers = await connectedWorkers(this.redis);
    this.threads = workers.reduce((sum, { build, threads }) => sum + (build === this.build ? threads : 0), 0);
    if (this.threads > 0) this.lastWorker = performance.now();
    if (performance.now() - this.lastWorker < LONELY_MS) return;
    const start = `croupier worker --redis ${this.setting.address.shown}${this.setting.address.options.password ? ' (with the password)' : ''}`;
    const why =
      workers.length === 0
        ? 'No worker is connected'
        : `No connected worker has this Croupier's code (build ${this.build})`;
    this.complain(`${why}. Waiting for one; start it with: ${start}`);
  }

  private async readReports(): Promise<ShardResult[]> {
    const stream = keys.reports(this.run);
    const reply = await within(ANSWER_MS, this.redis.xread('BLOCK', COLLECT_MS, 'STREAMS', stream, '0'));
    const entries = reply?.[0][1] ?? [];
    if (entries.length > 0) await within(ANSWER_MS, this.redis.xdel(stream, ...entries.map(([id]) => id)));
    return entries.flatMap(([, [, text]]) => {
      const report = decode(reportSchema, text);
      if (report?.type === 'crash')
        throw new IncompleteError(`The model took down a thread on ${report.host}: ${report.message}.`);
      return report !== undefined && this.unanswered.delete(report.result.id) ? [report.result] : [];
    });
  }
}
