import { mkdir, open, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, InputError } from '../../support/errors.ts';
import { CONTENTS_FOLDER } from '../../support/run-directory.ts';
import { listed } from '../../support/wording.ts';
import { finishedName, refuseIfDisplaced, writeFailure, writerOf } from '../store/files.ts';
import { lockRun, readProcessIdentity } from '../store/lock.ts';
import { indexLog, type LogIndex } from '../store/log-index.ts';
import { type Manifest, readManifest } from './manifest.ts';
import { runFiles } from './own-files.ts';

/** A run directory that this process alone may write to. */
export interface Claim {
  /** Undefined for a new run. */
  readonly previous?: Manifest;
  readonly index: LogIndex;
  /** Rejects if the directory was moved or deleted meanwhile, which is then the cause of whatever else went wrong. */
  release(): Promise<void>;
}

const isHalfWritten = (name: string): boolean => name !== finishedName(name) && runFiles().includes(finishedName(name));

async function refuseIfForeign(directory: string, names: readonly string[]): Promise<void> {
  // The lock is hidden, and so is what a file manager leaves in any folder that it has shown.
  const others = names.filter((name) => !isHalfWritten(name) && !name.startsWith('.') && name !== CONTENTS_FOLDER);
  if (others.length === 0 || (await readManifest(directory)) !== undefined) return;
  if ((await indexLog(directory)).points.size > 0) return;
  throw new InputError(
    `${directory} is not a run, and it is not empty: it holds ${listed(others, 3)}. Give --out a new or empty folder, or an earlier run.`,
  );
}

/** Makes or reopens a run directory. A folder that holds anything else is left untouched. */
export async function claimRun(directory: string): Promise<Claim> {
  const names = await mkdir(directory, { recursive: true })
    .then(() => readdir(directory))
    .catch((error) => {
      if (codeOf(error) === 'EEXIST') throw new InputError(`${directory} is a file. Give --out a folder.`);
      throw writeFailure(directory, error);
    });
  await refuseIfForeign(directory, names);
  const unlock = await lockRun(directory);
  try {
    const abandoned = names.filter((name) => isHalfWritten(name) && readProcessIdentity(writerOf(name)) === undefined);
    for (const name of abandoned) await rm(join(directory, name), { force: true });
    const [previous, index] = [await readManifest(directory), await indexLog(directory)];
    const folder = await open(directory, 'r');
    const release = async (): Promise<void> => {
      await unlock();
      await refuseIfDisplaced(directory, folder).finally(() => folder.close());
    };
    return { previous, index, release };
  } catch (error) {
    await unlock();
    throw error;
  }
}
