/** Notices that a run directory, or its log, is no longer where the run opened it. */
import { type FileHandle, stat } from 'node:fs/promises';
import { DisplacedError } from '../../support/errors.ts';

/** `handle` was opened at `path`. */
export async function refuseIfDisplaced(path: string, handle: FileHandle): Promise<void> {
  const [opened, found] = await Promise.all([handle.stat(), stat(path).catch(() => undefined)]);
  if (found?.ino === opened.ino && found.dev === opened.dev) return;
  throw new DisplacedError(
    opened.nlink === 0
      ? `${path} was deleted during this run, or moved to another file system. If you have a copy, give its folder to --out to go on from there. Otherwise its results are lost, and the same command starts afresh.`
      : `${path} was moved during this run, and holds all that had finished. To go on from there, move it back or give the run's new place to --out.`,
  );
}
