import type { Redis } from 'ioredis';
import { execute } from './connect.ts';
import { keys, LIFETIME_SECONDS } from './protocol.ts';
import { piecesIn, storeContent } from './stored-content.ts';

/** Storing pauses after this long, so that nothing else expires meanwhile. */
const STORING_MS = 3000;

/** Keeps a run's bundle and inputs in Redis, for workers to fetch. */
export class Shelf {
  private readonly redis: Redis;
  private readonly run: string;
  private readonly items: { hash: string; text: string; key: string; pieces: number }[];

  constructor(redis: Redis, run: string, contents: ReadonlyMap<string, string>) {
    this.redis = redis;
    this.run = run;
    this.items = [...contents].map(([hash, text]) => ({
      hash,
      text,
      key: keys.content(run, hash),
      pieces: piecesIn(text),
    }));
  }

  get keys(): string[] {
    return this.items.map(({ key }) => key);
  }

  /** Renews what is there and stores what is not. Returns whether all is there now. */
  async restock(): Promise<boolean> {
    const { redis, items } = this;
    const lengths = items.map(({ key }) => ['hlen', key]);
    const renewals = items.map(({ key }) => ['expire', key, LIFETIME_SECONDS]);
    const stored = await execute(redis.pipeline([...lengths, ...renewals]));
    const deadline = performance.now() + STORING_MS;
    for (const item of items.filter(({ pieces }, at) => stored[at] !== pieces)) {
      if (performance.now() > deadline) return false;
      await storeContent(redis, this.run, item);
    }
    return true;
  }
}
