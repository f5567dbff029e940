/**
 * A run's bundles and inputs in Redis, by their hashes. Each is a Redis hash of numbered pieces, so that no one command
 * is too large for a slow link.
 */
import type { Redis } from 'ioredis';
import { type Content, hashOf } from '../../support/content.ts';
import { execute } from './connect.ts';
import { keys, LIFETIME_SECONDS } from './protocol.ts';

const PIECE_BYTES = 2 ** 20;
/** Uploading pauses after this long, so that the coordinator renews its other keys before they expire. */
const MAX_UPLOAD_MS = 3000;

export async function storeContent(redis: Redis, run: string, { hash, text }: Content): Promise<void> {
  const key = keys.content(run, hash);
  const bytes = Buffer.from(text);
  await redis.del(key);
  for (let piece = 0; piece * PIECE_BYTES < bytes.length; piece++) {
    const part = bytes.subarray(piece * PIECE_BYTES, (piece + 1) * PIECE_BYTES);
    await execute(redis.pipeline().hset(key, piece, part).expire(key, LIFETIME_SECONDS));
  }
}

/** Throws unless the text has the hash that names it. */
export async function fetchContent(redis: Redis, run: string, hash: string): Promise<string> {
  const key = keys.content(run, hash);
  // An object lists its whole-number keys in rising order.
  const pieces = Object.values(await redis.hgetallBuffer(key));
  const text = Buffer.concat(pieces).toString();
  if (hashOf(text) === hash) return text;
  // The coordinator stores again whatever it finds missing.
  await redis.del(key);
  throw new Error(`a file that it needs ${pieces.length === 0 ? 'is gone from Redis' : 'does not match its hash'}`);
}

/** The coordinator's side: keeps all that a run's workers must fetch in Redis. */
export class BlobStore {
  private readonly blobs: (Content & { key: string; pieces: number })[];

  constructor(
    private readonly redis: Redis,
    private readonly run: string,
    contents: ReadonlyMap<string, string>,
  ) {
    this.blobs = [...contents].map(([hash, text]) => ({
      hash,
      text,
      key: keys.content(run, hash),
      pieces: Math.ceil(Buffer.byteLength(text) / PIECE_BYTES),
    }));
  }

  get keys(): string[] {
    return this.blobs.map(({ key }) => key);
  }

  /** Renews what is in Redis and uploads what is not. Returns whether everything is there now. */
  async sync(): Promise<boolean> {
    const { redis, blobs } = this;
    const lengths = blobs.map(({ key }) => ['hlen', key]);
    const renewals = blobs.map(({ key }) => ['expire', key, LIFETIME_SECONDS]);
    const stored = await execute(redis.pipeline([...lengths, ...renewals]));
    const deadline = performance.now() + MAX_UPLOAD_MS;
    for (const blob of blobs.filter(({ pieces }, at) => stored[at] !== pieces)) {
      if (performance.now() > deadline) return false;
      await storeContent(redis, this.run, blob);
    }
    return true;
  }
}
