/**
 * Notices when a command reads a file of the study's folder that is not among its files.
 *
 * Each such file has a stand-in of the same name in the command's folder, with an access time of zero. Reading it moves
 * that time on. A folder that is too large for this has a link to an empty one, and following a link moves its time too.
 */
import { lstatSync, lutimesSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { removeAtExit } from '../../../support/supervised-process.ts';
import { tryStat } from '../../../support/text-file.ts';
import type { Unlisted } from './specification.ts';

const TEXT = 'This stands in for a file that is not listed under files in the study.\n';
/** Linux keeps access times here, also where the disks are mounted with noatime. */
const SHARED_MEMORY = '/dev/shm';

interface StandIn {
  /** The file or link whose access time tells of a read. */
  readonly marker: string;
  readonly isFolder: boolean;
}

const resetTimes = (path: string): void => lutimesSync(path, 0, 0);

function recordsReads(folder: string): boolean {
  const probe = join(folder, 'probe');
  writeFileSync(probe, TEXT);
  resetTimes(probe);
  readFileSync(probe);
  return lstatSync(probe).atimeMs > 0;
}

/** A command may write under the name of a file that a run by hand has left, and then read what it wrote. */
function readState({ marker }: StandIn): 'untouched' | 'read' | 'overwritten' {
  const times = lstatSync(marker, { throwIfNoEntry: false });
  if (times === undefined) return 'overwritten';
  const { atimeMs, mtimeMs } = times;
  if (mtimeMs === 0) return atimeMs === 0 ? 'untouched' : 'read';
  return atimeMs > 0 && atimeMs < mtimeMs ? 'read' : 'overwritten';
}

export class StandIns {
  /** Removes what lies outside the command's temporary folder. */
  remove = (): void => {};
  private readonly byPath = new Map<string, StandIn>();

  /** `spare` is a folder for its own use, on the same file system as `folder`. */
  place(unlisted: readonly Unlisted[], folder: string, spare: string): void {
    if (unlisted.length === 0) return;
    const inPlace = recordsReads(spare);
    const store = inPlace ? spare : this.storeInMemory();
    for (const [at, { path, kind }] of unlisted.entries()) {
      const whole = join(folder, path);
      mkdirSync(kind === 'folder' ? whole : dirname(whole), { recursive: true });
      if (kind === 'folder') continue;
      const marker = inPlace ? whole : join(store, `${at}`);
      const isFolder = kind === 'unopened';
      if (isFolder) symlinkSync(mkdtempSync(join(store, 'empty-')), marker);
      else writeFileSync(marker, TEXT, { mode: kind === 'executable' ? 0o700 : 0o600 });
      if (!inPlace) symlinkSync(marker, whole);
      resetTimes(marker);
      this.byPath.set(path, { marker, isFolder });
    }
  }

  private storeInMemory(): string {
    if (tryStat(SHARED_MEMORY)) {
      const store = mkdtempSync(join(SHARED_MEMORY, 'croupier-'));
      this.remove = removeAtExit(store);
      if (recordsReads(store)) return store;
    }
    throw new Error(
      'The temporary folder keeps no access times, which tell whether a command reads a file that it lacks. Set TMPDIR to a folder that is not mounted with noatime.',
    );
  }

  /** Whether a path leads through the stand-in of a folder. */
  covers(path: string): boolean {
    return path !== '.' && (this.byPath.get(path)?.isFolder || this.covers(dirname(path)));
  }

  /** The paths whose stand-ins have been read. */
  read(): string[] {
    const paths: string[] = [];
    for (const [path, standIn] of this.byPath) {
      const state = readState(standIn);
      if (state === 'read') paths.push(standIn.isFolder ? `${path}/` : path);
      else if (state === 'overwritten') this.byPath.delete(path);
    }
    return paths;
  }

  forget(path: string): void {
    this.byPath.delete(path);
  }
}
