import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Shard } from '../shard.ts';
import { execute } from './connect.ts';
import type { Member } from './members.ts';
import { JOB, LIFETIME_SECONDS, PREFIX, queueName } from './protocol.ts';
import type { Signer } from './signer.ts';

/** The keys that BullMQ makes for a queue like ours, which has no delays, priorities or retained jobs. */
const QUEUE_KEYS = ['wait', 'active', 'stalled', 'marker', 'meta', 'id', 'events'];

/** One run's jobs in the BullMQ queue that it shares with others. They expire unless they are renewed. */
export class JobBoard {
  private readonly redis: Redis;
  private readonly queue: Queue<string>;
  private readonly run: string;
  private readonly signer: Signer;

  constructor(redis: Redis, self: Member, signer: Signer) {
    this.redis = redis;
    this.run = self.id;
    this.signer = signer;
    this.queue = new Queue(queueName(self.build, self.fingerprint), {
      connection: redis,
      prefix: PREFIX,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      streams: { events: { maxLen: 100 } },
    });
    // Every failure also reaches the call that met it.
    this.queue.on('error', () => {});
  }

  async add(shards: readonly Shard[]): Promise<void> {
    const jobs = shards.map((shard) => ({
      name: 'shard',
      data: this.signer.sign(JOB, { run: this.run, shard }),
      opts: { jobId: this.jobId(shard.id) },
    }));
    await this.queue.addBulk(jobs);
    await this.renew(shards.map(({ id }) => id));
  }

  /** Returns the shards whose jobs are gone: ended without a report, or lost with Redis's data. */
  async renew(shards: readonly number[]): Promise<number[]> {
    const names = [...shards.map((shard) => this.jobId(shard)), ...QUEUE_KEYS];
    const renewals = names.map((name) => ['expire', this.queue.toKey(name), LIFETIME_SECONDS]);
    const existed = await execute(this.redis.pipeline(renewals));
    return shards.filter((_, at) => existed[at] === 0);
  }

  /** A job that a worker holds stays until that worker ends it, or stalls. */
  async remove(shards: readonly number[]): Promise<void> {
    await Promise.all(shards.map((shard) => this.queue.remove(this.jobId(shard))));
  }

  close(): Promise<void> {
    return this.queue.close();
  }

  /** BullMQ refuses an id that is a number or has a colon, and ignores one that it still holds, so none is used twice. */
  private jobId(shard: number): string {
    return `s-${this.run}-${shard}`;
  }
}
