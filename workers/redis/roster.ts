/** The list of connected workers. Times are Redis's own, so the machines' clocks need not agree. */
import type { Redis } from 'ioredis';
import * as z from 'zod';
import { decode, PREFIX } from './protocol.ts';

export const HEARTBEAT_MS = 2000;
const SILENCE_SECONDS = 10;
const ROSTER = `${PREFIX}:workers`;

const entrySchema = z.object({
  build: z.string(),
  threads: z.int().positive().max(100_000),
  seenAt: z.number(),
});

export type RosterEntry = z.infer<typeof entrySchema>;

async function serverSeconds(redis: Redis): Promise<number> {
  return Number((await redis.time())[0]);
}

export async function signIn(redis: Redis, id: string, worker: Omit<RosterEntry, 'seenAt'>): Promise<void> {
  const entry: RosterEntry = { ...worker, seenAt: await serverSeconds(redis) };
  await redis.multi().hset(ROSTER, id, JSON.stringify(entry)).expire(ROSTER, SILENCE_SECONDS).exec();
}

export async function signOut(redis: Redis, id: string): Promise<void> {
  await redis.hdel(ROSTER, id);
}

/** Also strikes off the workers that have fallen silent. */
export async function connectedWorkers(redis: Redis): Promise<RosterEntry[]> {
  const [now, roster] = await Promise.all([serverSeconds(redis), redis.hgetall(ROSTER)]);
  const connected: RosterEntry[] = [];
  for (const [id, text] of Object.entries(roster)) {
    const entry = decode(entrySchema, text);
    if (entry !== undefined && now - entry.seenAt <= SILENCE_SECONDS) connected.push(entry);
    else await signOut(redis, id);
  }
  return connected;
}
