import { hash } from 'node:crypto';

/** A scenario's bundle or an input's JSON, known everywhere by the hash of its text. */
export interface Content {
  readonly hash: string;
  readonly text: string;
}

/**
 * The first 128 bits of SHA-256, in hexadecimal. A slice of the longer text would keep all of that in memory, and a
 * study holds millions of these.
 */
export function hashOf(text: string): string {
  return hash('sha256', text, 'buffer').toString('hex', 0, 16);
}

export function contentOf(text: string): Content {
  return { hash: hashOf(text), text };
}
