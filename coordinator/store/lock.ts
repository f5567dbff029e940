/** One coordinator writes a run directory at a time. */
import { existsSync, readFileSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { codeOf, InputError } from '../../workers/errors.ts';
import { writeFailure } from './replace-file.ts';

const LOCK = '.lock';
const OWNER = '.lock-owner';

/** A lock that has not been touched for this long is free. */
const STALE_SECONDS = 10;

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
  // In a container with no init, a killed process lingers as a zombie.
  const status = `/proc/${pid}/status`;
  return !(existsSync(status) && /^State:\s+Z/m.test(readFileSync(status, 'latin1')));
}

/** Resolves to the function that unlocks. */
export async function lockRun(directory: string): Promise<() => Promise<void>> {
  const lockfilePath = join(directory, LOCK);
  const ownerPath = join(directory, OWNER);
  const [pid, host] = (await readFile(ownerPath, 'utf8').catch(() => '')).split(' ');
  const ownedHere = host === hostname();
  try {
    // A dead owner on this machine need not be waited for. Of one elsewhere, only the lock's age can tell.
    if (ownedHere && !isRunning(Number(pid))) {
      await rm(ownerPath, { force: true });
      await rm(lockfilePath, { recursive: true, force: true });
    }
    const attempt = (retries: number): Promise<() => Promise<void>> =>
      lock(directory, {
        lockfilePath,
        stale: 1000 * STALE_SECONDS,
        update: 1000,
        retries: { retries, factor: 1, minTimeout: 1000 },
        // The log's writer notices a rival by itself, before it could do harm.
        onCompromised: () => {},
      });
    const release = await attempt(0).catch((error) => {
      if (codeOf(error) !== 'ELOCKED' || ownedHere) throw error;
      return attempt(STALE_SECONDS + 1);
    });
    await writeFile(ownerPath, `${process.pid} ${hostname()}`);
    return async () => {
      await rm(ownerPath, { force: true });
      // This fails only for a lock that was already taken away.
      await release().catch(() => {});
    };
  } catch (error) {
    if (codeOf(error) !== 'ELOCKED') throw writeFailure(directory, error);
    const owner = host === undefined ? '' : ` (process ${pid} on ${host})`;
    throw new InputError(
      `Another run is writing to ${directory}${owner}. Wait for it, stop it, or choose another --out.`,
    );
  }
}
