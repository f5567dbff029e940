/** Who is connected: workers, and the coordinators of studies. Times are Redis's own, so clocks need not agree. */
import type { Redis } from 'ioredis';
import * as z from 'zod';
import type { Timeouts } from '../../support/timeouts.ts';
import { lingeringSchema, shortText } from '../shard.ts';
import { execute } from './connect.ts';
import { channelOf, idSchema, LIFETIME_SECONDS, PREFIX } from './protocol.ts';
import { decode } from './signer.ts';

const count = z.int().nonnegative();

const memberSchema = z.object({
  id: idSchema,
  host: shortText,
  pid: count,
  version: shortText,
  build: shortText,
  // Members of other builds share the roster. They must be told so, whatever they say of their secret.
  fingerprint: shortText.default(''),
  /** The variable or file that holds its secret. */
  secretSource: shortText.default(''),
});

const workerSchema = memberSchema.extend({
  threads: z.int().positive().max(4096),
  busy: count,
  /** Why it cannot run a study's model, by run. */
  unfit: z.record(idSchema, z.string().max(4000)),
  lingering: z.array(lingeringSchema.extend({ run: idSchema })),
});

const studySchema = memberSchema.extend({
  name: shortText,
  scenario: shortText,
  directory: shortText,
  done: count,
  failed: count,
  total: count,
  remainingSeconds: z.number().optional(),
  /** A sentence for each replication that has been running unusually long. */
  slow: z.array(shortText),
});

export type Member = z.infer<typeof memberSchema>;
export type WorkerEntry = z.infer<typeof workerSchema>;
export type StudyEntry = z.infer<typeof studySchema>;

async function serverMs(redis: Redis): Promise<number> {
  const [seconds, microseconds] = await redis.time();
  return 1000 * Number(seconds) + Math.floor(Number(microseconds) / 1000);
}

class Roster<Entry extends Member> {
  private readonly key: string;
  private readonly schema: z.ZodType<{ entry: Entry; seenAt: number }>;

  constructor(name: string, entry: z.ZodType<Entry>) {
    this.key = `${PREFIX}:${name}`;
    this.schema = z.object({ entry, seenAt: z.number() });
  }

  async signIn(redis: Redis, entry: Entry): Promise<void> {
    const text = JSON.stringify({ entry, seenAt: await serverMs(redis) });
    await execute(redis.pipeline().hset(this.key, entry.id, text).expire(this.key, LIFETIME_SECONDS));
  }

  async signOut(redis: Redis, id: string): Promise<void> {
    await redis.hdel(this.key, id);
  }

  /**
   * A killed process is missed at once, as it no longer listens on its channel; one that is frozen or cut off, when it
   * falls silent. The silent are struck off.
   */
  async present(redis: Redis, { silenceMs }: Timeouts): Promise<Entry[]> {
    const [roster, now] = await Promise.all([redis.hgetall(this.key), serverMs(redis)]);
    const heard: Entry[] = [];
    const silent: string[] = [];
    for (const [id, text] of Object.entries(roster)) {
      const line = decode(this.schema, text);
      if (line?.entry.id === id && Math.abs(now - line.seenAt) <= silenceMs) heard.push(line.entry);
      else silent.push(id);
    }
    if (silent.length > 0) await redis.hdel(this.key, ...silent);
    if (heard.length === 0) return [];
    // The reply alternates channels and their numbers of listeners.
    const listeners = await redis.pubsub('NUMSUB', ...heard.map(({ id }) => channelOf(id)));
    return heard.filter((_, at) => Number(listeners[2 * at + 1]) > 0);
  }
}

export const WORKERS = new Roster('workers', workerSchema);
export const STUDIES = new Roster('studies', studySchema);

/** Why a worker does not compute for a study, in words that both can print. Undefined if it does. */
export function whyNotComputing(worker: Member & Pick<WorkerEntry, 'unfit'>, study: Member): string | undefined {
  if (Object.hasOwn(worker.unfit, study.id)) return worker.unfit[study.id];
  if (worker.build !== study.build) {
    const code = ({ version, build }: Member): string => `Croupier ${version}, build ${build}`;
    return `they have different code (the worker has ${code(worker)}; the coordinator has ${code(study)}). Install the same build on both.`;
  }
  if (worker.fingerprint === study.fingerprint) return undefined;
  return `they have different secrets. The coordinator's is in ${study.secretSource} on ${study.host}, and the worker's in ${worker.secretSource} on ${worker.host}. Copy the first into the second, or give both the same CROUPIER_SECRET, and start the worker again.`;
}
