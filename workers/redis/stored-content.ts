/** A bundle or an input in Redis: a hash of numbered pieces, so that no one command is too large for a slow link. */
import type { Redis } from 'ioredis';
import { type Content, hashOf } from '../../support/content.ts';
import { execute } from './connect.ts';
import { keys, LIFETIME_SECONDS } from './protocol.ts';

const PIECE_BYTES = 2 ** 20;

export const piecesIn = (text: string): number => Math.ceil(Buffer.byteLength(text) / PIECE_BYTES);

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
