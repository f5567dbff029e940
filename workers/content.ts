import { createHash } from 'node:crypto';

/** A scenario's bundle or an input's JSON, known everywhere by the hash of its text. */
export interface Content {
  readonly hash: string;
  readonly text: string;
}

/** The first 128 bits of SHA-256, in hexadecimal. */
export function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}

export function contentOf(text: string): Content {
  return { hash: hashOf(text), text };
}

/** Replications share parameters and inputs: one that changed them would make results depend on thread placement. */
export function deepFreeze<T>(data: T): T {
  if (typeof data === 'object' && data !== null) {
    for (const part of Object.values(data)) deepFreeze(part);
    Object.freeze(data);
  }
  return data;
}
