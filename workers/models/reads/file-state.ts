/** The present state of a file or folder, as a digest. */
import { createHash } from 'node:crypto';
import fs, { type Stats } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { hashOf } from '../../../support/content.ts';
import { codeOf } from '../../../support/errors.ts';
import { tryStat } from '../../../support/text-file.ts';

// Taken before `interceptFiles` replaces them, so that these reads are never counted as a model's.
const { closeSync, openSync, readdirSync, readSync } = fs;

export const ABSENT = 'absent';

const DIGESTS_KEPT = 20_000;
const CHUNK_BYTES = 2 ** 18;
/** A file's times advance in steps, so a second write that soon after the first may leave them as they were. */
const CLOCK_STEP_MS = 20;

const digests = new LRUCache<string, { stamp: string; digest: string }>({ max: DIGESTS_KEPT });

export const changedSince = (status: Stats, timeMs: number): boolean => status.ctimeMs >= timeMs - CLOCK_STEP_MS;

function hashFile(path: string): string {
  const hash = createHash('sha256');
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk))
      hash.update(chunk.subarray(0, size));
  } finally {
    closeSync(descriptor);
  }
  return hash.digest().toString('hex', 0, 16);
}

function readDigest(path: string, status: Stats): string {
  try {
    if (status.isDirectory()) return `folder ${hashOf(readdirSync(path).sort().join('/'))}`;
    // Reading a pipe would take its contents away from the model.
    return status.isFile() ? hashFile(path) : 'special';
  } catch (error) {
    return codeOf(error) === 'ENOENT' ? ABSENT : 'unreadable';
  }
}

/** The contents are hashed again only when the file's size, times or inode have changed. */
export function fileState(path: string, status = tryStat(path)): string {
  if (status === undefined) return ABSENT;
  const stamp = `${status.ino} ${status.size} ${status.mtimeMs} ${status.ctimeMs}`;
  const known = digests.get(path);
  if (known?.stamp === stamp) return known.digest;
  const isSettled = Math.abs(Date.now() - status.ctimeMs) > CLOCK_STEP_MS;
  const digest = readDigest(path, status);
  if (isSettled) digests.set(path, { stamp, digest });
  else digests.delete(path);
  return digest;
}
