/** What coordinators and workers keep in Redis, and under which keys. */
import * as z from 'zod';
import { builtInBundle } from '../bundle.ts';
import { hashOf } from '../content.ts';
import { BUILT_IN_SCENARIOS, VERSION } from '../installation.ts';
import { shardResultSchema, shardSchema } from '../shard.ts';

/** The braces put every key in one slot of a Redis Cluster. */
export const PREFIX = '{croupier}';

/** A run's keys vanish this long after its coordinator last renewed them. */
export const RUN_LIFETIME_SECONDS = 60;

export const keys = {
  /** Exists while the run's coordinator lives. Workers drop the jobs of any other run. */
  run: (run: string): string => `${PREFIX}:run:${run}`,
  /** A stream of our own, because BullMQ's event stream drops entries that a slow reader has not seen. */
  reports: (run: string): string => `${PREFIX}:run:${run}:reports`,
  content: (run: string, hash: string): string => `${PREFIX}:run:${run}:content:${hash}`,
};

/** Names this installation's code. Each build has its own queue, so a worker never computes for other code. */
export function buildId(): string {
  return hashOf([VERSION, ...BUILT_IN_SCENARIOS.map((name) => builtInBundle(name).hash)].join()).slice(0, 12);
}

export const queueName = (build: string): string => `shards-${build}`;

export const jobSchema = z.object({ run: z.uuid(), shard: shardSchema });

export const reportSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('result'), result: shardResultSchema }),
  z.object({ type: z.literal('crash'), host: z.string(), message: z.string() }),
]);

export type Job = z.infer<typeof jobSchema>;
export type Report = z.infer<typeof reportSchema>;

/** Anything read from Redis may be anyone's: what does not fit its schema gives undefined. */
export function decode<Message>(schema: z.ZodType<Message>, text: string): Message | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
