/** The programs and files that a command uses where they lie: finding them, and telling whether they have changed. */
import { createHash } from 'node:crypto';
import { closeSync, createReadStream, openSync, readSync, realpathSync, type Stats } from 'node:fs';
import { hostname } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { hashOf } from '../../../support/content.ts';
import { tryStat } from '../../../support/text-file.ts';
import { HaltError } from '../../failure.ts';
import type { InstalledFile } from './specification.ts';

const HEAD_BYTES = 512;

export const PLATFORM = `${process.platform} ${process.arch}`;

export const isExecutable = (stats: Stats | undefined): boolean => stats?.isFile() === true && (stats.mode & 0o111) > 0;

/** The file that an absolute path names, or the program that a bare name does. */
export function locate(name: string, searchPath = process.env.PATH ?? ''): string | undefined {
  if (name.includes('/')) return isAbsolute(name) && tryStat(name)?.isFile() ? name : undefined;
  return searchPath
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => join(folder, name))
    .find((path) => isExecutable(tryStat(path)));
}

/** The start of a file, with one character for each byte. */
export function readHead(path: string): string {
  const bytes = Buffer.alloc(HEAD_BYTES);
  const file = openSync(path, 'r');
  try {
    return bytes.toString('latin1', 0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}

/** A script's #! line, or else ''. */
export const interpreterLine = (head: string): string => /^#!.*/.exec(head)?.[0] ?? '';

/** Leaves out a #! line, where an installer writes the path that the interpreter has on its machine. */
export async function readDigest(path: string): Promise<string> {
  const hash = createHash('sha256');
  const start = interpreterLine(readHead(path)).length;
  for await (const piece of createReadStream(path, { start, highWaterMark: 2 ** 20 })) hash.update(piece);
  return hash.digest('hex');
}

/** Changes whenever the file is written or replaced. */
export function readStamp(path: string): string {
  const stats = tryStat(path);
  return stats ? [stats.dev, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : '';
}

export const fileIdentity = (path: string): string => hashOf(`${hostname()} ${realpathSync(path)}`);

/** Holds the installed files on this machine to the contents that the study's results are stored under. */
export class InstalledCheck {
  /** The last stamp at which each file had its digest. */
  private readonly stamps = new Map(this.files.map((file) => [file, file.stamp]));
  private readonly paths = new Map<InstalledFile, string>();

  constructor(
    private readonly files: readonly InstalledFile[],
    private readonly searchPath?: string,
  ) {}

  /** Finds the files that a process would use if it started now, and checks them. */
  async beforeStart(): Promise<void> {
    for (const file of this.files) {
      const path = locate(file.name, this.searchPath);
      const demanded = file.sameOn === 'everywhere' || file.sameOn === PLATFORM;
      if (path === undefined && demanded && isAbsolute(file.name))
        throw new HaltError('unfit', `The command names ${file.name}, which is not on this machine. Put a copy there.`);
      if (path !== undefined && (demanded || fileIdentity(path) === file.place)) this.paths.set(file, path);
    }
    await this.confirm();
  }

  /** Throws if one of those files has other contents now. */
  async confirm(): Promise<void> {
    for (const [file, path] of this.paths) {
      const stamp = readStamp(path);
      if (stamp === this.stamps.get(file)) continue;
      if ((await readDigest(path).catch(() => undefined)) !== file.digest)
        throw new HaltError('unfit', whyDifferent(file, path));
      this.stamps.set(file, stamp);
    }
  }
}

function whyDifferent({ name, place, sameOn }: InstalledFile, path: string): string {
  if (tryStat(path) === undefined || fileIdentity(path) === place) {
    const ifOutput = isAbsolute(name) ? ` If the command itself writes that file, add "!${name}" to files.` : '';
    return `${name} has changed since the study began. Run the study again, and it starts afresh.${ifOutput}`;
  }
  const ifBuilt = sameOn === PLATFORM ? ', or give the study a version command that tells which builds agree' : '';
  return `${name} has other contents on the worker than on the coordinator. Install the same on both${ifBuilt}.`;
}
