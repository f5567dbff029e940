/**
 * What coordinators and workers say to each other through Redis.
 *
 * A coordinator adds a job. The worker that takes it sends a claim with a fresh nonce, and starts only on a verdict that
 * bears that nonce. A coordinator grants each shard once, so a job that is played again runs nothing, whatever the
 * clocks say. The worker then adds a report to the run's stream.
 */
import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { shardResultSchema, shardSchema } from '../shard.ts';

/** The braces put every key in one slot of a Redis Cluster. */
export const PREFIX = '{croupier}';

/** Every key vanishes this long after it was last renewed. */
export const LIFETIME_SECONDS = 60;

export const keys = {
  /** A stream of our own, because BullMQ's event stream drops entries that a slow reader has not seen. */
  reports: (run: string): string => `${PREFIX}:run:${run}:reports`,
  content: (run: string, hash: string): string => `${PREFIX}:run:${run}:content:${hash}`,
};

/** Every coordinator and worker listens on a channel of its own. */
export const channelOf = (id: string): string => `${PREFIX}:to:${id}`;

export const newId = (): string => randomBytes(8).toString('hex');
export const idSchema = z.string().regex(/^[0-9a-f]{16}$/);

/** Each build and each secret has its own queue, so a worker never even takes a job that it may not run. */
export const queueName = (build: string, fingerprint: string): string => `shards-${build}-${fingerprint}`;

export const JOB = { name: 'job', schema: z.object({ run: idSchema, shard: shardSchema }) };

export const CLAIM = {
  name: 'claim',
  schema: z.object({ run: idSchema, shard: z.int(), worker: idSchema, nonce: idSchema }),
};

/** Answers a claim. A second one, with `wanted` false, withdraws the shard. */
export const VERDICT = { name: 'verdict', schema: z.object({ nonce: idSchema, wanted: z.boolean() }) };

export const REPORT = { name: 'report', schema: z.object({ run: idSchema, result: shardResultSchema }) };

/** Needs no secret: whoever can write to Redis can hold up a study anyway. */
export const CANCEL = 'cancel';

export type Job = z.infer<typeof JOB.schema>;
export type Claim = z.infer<typeof CLAIM.schema>;
