/** A study's folder as an external command would see it by hand: what may be its input, and what is left when its files are taken. */
import { existsSync, fstatSync, readdirSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { glob } from 'tinyglobby';
import { pathFrom } from '../../support/paths.ts';
import { looksLikeRun } from '../../support/run-directory.ts';
import { wholeNumber } from '../../support/wording.ts';
import { isExecutable, statsOf } from '../../workers/models/command/installed.ts';
import type { CopiedFile, Unlisted } from '../../workers/models/command/specification.ts';
import type { Entry } from '../entries/entry.ts';

/** Absolute paths that change from run to run although the model does not. */
export interface Outputs {
  /** The study's own file. */
  readonly file?: string;
  /** The run directory. */
  readonly out?: string;
}

/** Each unlisted name costs a look after every replication, so larger folders are watched as a whole. */
const MOST_OPENED = { inAFolder: 100, inAll: 300 };
const MOST_UNLISTED = 20_000;
/** Tools keep these for themselves, and a model's results do not depend on them. */
const IGNORED = new Set(['.git', '__pycache__']);

export const isExclusion = ({ value }: Entry): boolean => typeof value === 'string' && value.startsWith('!');

const isWithin = (path: string, folder: string): boolean => (path + sep).startsWith(join(folder, sep));
const idOf = (stats: Stats | undefined): string | undefined => stats && `${stats.dev} ${stats.ino}`;

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    // The command could not list it by hand either.
    return [];
  }
}

export class StudyFolder {
  readonly path: string;
  private readonly excluded: ReadonlySet<string>;
  private readonly out?: string;
  private readonly studyFile?: Stats;
  /** The files that this process's output is redirected to. */
  private readonly streams = [1, 2].map((descriptor) => idOf(fstatSync(descriptor)));
  private readonly runs = new Map<string, boolean>();

  private constructor(path: string, excluded: ReadonlySet<string>, { file, out }: Outputs) {
    this.path = path;
    this.excluded = excluded;
    this.out = out && existsSync(out) ? realpathSync(out) : undefined;
    this.studyFile = file === undefined ? undefined : statsOf(file);
  }

  /** Each of the `exclusions` is "!" and then a file, a folder or a glob. */
  static async open(path: string, exclusions: readonly Entry[], outputs: Outputs): Promise<StudyFolder> {
    const patterns = exclusions.map(({ value }) => String(value).slice(1));
    const options = { cwd: path, dot: true, onlyFiles: false, expandDirectories: false, absolute: true };
    const matches = [...patterns, ...(await glob(patterns, options))];
    return new StudyFolder(path, new Set(matches.map((each) => pathFrom(path, each))), outputs);
  }

  /** Whether `test` holds for a path or a folder around it, short of those around the study's folder. */
  private along(path: string, test: (path: string) => boolean): boolean {
    if (path !== this.path && isWithin(this.path, path)) return false;
    return test(path) || (dirname(path) !== path && this.along(dirname(path), test));
  }

  isExcluded(path: string): boolean {
    return this.along(path, (each) => this.excluded.has(each));
  }

  isInOwnRun(path: string): boolean {
    return (
      this.out !== undefined && !isWithin(realpathSync(this.path), this.out) && isWithin(realpathSync(path), this.out)
    );
  }

  private isRunDirectory(folder: string): boolean {
    const known = this.runs.get(folder);
    if (known !== undefined) return known;
    const found =
      statsOf(folder)?.isDirectory() === true && (realpathSync(folder) === this.out || looksLikeRun(folder));
    this.runs.set(folder, found);
    return found;
  }

  isOutputStream(path: string): boolean {
    return this.streams.includes(idOf(statsOf(path)));
  }

  /** Whether only its owner may read a file, although others may read the study. */
  isPrivate(path: string): boolean {
    const isShared = (stats: Stats | undefined): boolean => ((stats?.mode ?? 0) & 0o044) > 0;
    return isShared(this.studyFile) && !isShared(statsOf(path));
  }

  /** Whether a file that a folder or a glob matches is to be taken. */
  mayBeInput(path: string): boolean {
    return (
      !this.isExcluded(path) &&
      !this.along(dirname(path), (folder) => this.isRunDirectory(folder)) &&
      !this.isOutputStream(path) &&
      idOf(statsOf(path)) !== idOf(this.studyFile)
    );
  }

  /** What else lies in the study's folder, and beside each of the `files` outside it. */
  unlistedBeside(files: readonly CopiedFile[], origin: Entry): Unlisted[] {
    const copied = new Set(files.map(({ path }) => resolve(this.path, path)));
    const folders = new Set([this.path]);
    for (const path of copied) {
      folders.add(dirname(path));
      if (isWithin(path, this.path)) for (let up = dirname(path); up !== this.path; up = dirname(up)) folders.add(up);
    }
    // The copy has these as folders already.
    const isMade = (path: string): boolean => [...folders].some((folder) => isWithin(folder, path));
    const unlisted: Unlisted[] = [];
    let room = MOST_OPENED.inAll;
    for (const folder of folders) {
      for (const path of this.entriesOf(folder).filter((each) => !copied.has(each))) {
        const isFolder = statsOf(path)?.isDirectory();
        if (isFolder && isMade(path)) continue;
        const found = this.treeAt(path, isFolder ? Math.min(room, MOST_OPENED.inAFolder) : 1);
        unlisted.push(...(found ?? [{ path: relative(this.path, path), kind: 'unopened' as const }]));
        if (isFolder) room -= found?.length ?? 0;
      }
    }
    if (unlisted.length > MOST_UNLISTED) {
      origin.fail(
        `${wholeNumber(unlisted.length)} other files lie beside the command's, and the limit is ${wholeNumber(MOST_UNLISTED)}. Move them into a folder, or leave them out, as with files: ["!*.log"].`,
      );
    }
    return unlisted;
  }

  private entriesOf(folder: string): string[] {
    return namesIn(folder)
      .map((name) => join(folder, name))
      .filter((path) => !IGNORED.has(basename(path)) && !this.excluded.has(path) && !this.isRunDirectory(path));
  }

  /** A path and all that is under it, or undefined if that is more than `most` names. */
  private treeAt(path: string, most: number): Unlisted[] | undefined {
    const stats = statsOf(path);
    if (stats === undefined) return [];
    if (most < 1) return undefined;
    const name = relative(this.path, path);
    if (!stats.isDirectory()) return [{ path: name, kind: isExecutable(stats) ? 'executable' : 'file' }];
    const { length } = namesIn(path);
    if (length > MOST_UNLISTED) return undefined;
    const entries = this.entriesOf(path);
    // A folder of nothing but runs is left out with them.
    if (entries.length === 0 && length > 0) return [];
    const tree: Unlisted[] = [{ path: name, kind: 'folder' }];
    for (const entry of entries) {
      const branch = this.treeAt(entry, most - tree.length);
      if (branch === undefined) return undefined;
      tree.push(...branch);
    }
    return tree;
  }
}
