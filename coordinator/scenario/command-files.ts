/** The files that travel with an external command. */
import { lstatSync, readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { escapePath, glob } from 'tinyglobby';
import { reasonOf } from '../../support/errors.ts';
import { pathFrom } from '../../support/paths.ts';
import { quoted } from '../../support/plain-data.ts';
import { wholeNumber } from '../../support/wording.ts';
import { statsOf } from '../../workers/models/command/installed.ts';
import type { CopiedFile } from '../../workers/models/command/specification.ts';
import type { Entry } from '../entries/entry.ts';
import type { StudyFolder } from './command-folder.ts';
import { asWritten } from './command-settings.ts';

const MOST_FILES = 10_000;
export const MOST_MEGABYTES = 100;
/** What running the model, or a study, leaves in a folder. It would change the key at every run. */
const LEFT_OUT = ['**/__pycache__/**', 'runs/**'];

/** What an interpreter or its launcher reads beside a script, unasked. These travel with the script. */
const COMPANIONS = [
  { script: /\.[cm]?[jt]s$/, name: 'package.json' },
  { script: /\.py$/, name: '.python-version' },
];

function kindOf(path: string): 'file' | 'folder' | undefined {
  const stats = statsOf(path);
  return stats?.isDirectory() ? 'folder' : stats?.isFile() ? 'file' : undefined;
}

/** All that may name a file or a program in a word: `--in=a`, `-Ia`, `a:b`, `@a`, or a line for a shell but for its `> output`. */
export function namesIn(word: string): string[] {
  const parts = word.replace(/>\s*\S+/g, '').split(/[\s=:,;@<|&()'"]+/);
  const names = [word, word.slice(word.indexOf('=') + 1), ...parts.map((part) => part.replace(/^-\w(?=\/)/, ''))];
  return names.filter((name) => name !== '').map((name) => (name.startsWith('~/') ? pathFrom('/', name) : name));
}

/** Gathers files by their paths from the study's folder. */
export class CommandFiles {
  private readonly study: StudyFolder;
  private readonly folder: string;
  private readonly origins = new Map<string, Entry>();

  constructor(study: StudyFolder) {
    this.study = study;
    this.folder = study.path;
  }

  /** Takes in the files that a command's words name, and returns the words as they must be where it runs. */
  async adopt(words: readonly Entry[]): Promise<string[]> {
    const adopted: string[] = [];
    for (const [at, entry] of words.entries()) {
      adopted.push(await this.adoptWord(entry, at === 0));
      const parts = at === 0 ? [] : namesIn(asWritten(entry)).filter((name) => !isAbsolute(name));
      for (const path of parts.map((name) => resolve(this.folder, name)))
        if (kindOf(path) === 'file' && this.study.mayBeInput(path)) await this.addNamed(entry, path);
    }
    return adopted;
  }

  private async addNamed(word: Entry, path: string): Promise<void> {
    await this.add(word.holding(path));
    for (const { name } of COMPANIONS.filter(({ script }) => script.test(path))) {
      for (const companion of [join(dirname(path), name), join(this.folder, name)])
        if (kindOf(companion) === 'file' && !this.study.isExcluded(companion)) await this.add(word.holding(companion));
    }
  }

  private async adoptWord(entry: Entry, isProgram: boolean): Promise<string> {
    const word = asWritten(entry);
    const [, option = '', typed] = /^(-[\w-]+=)?(.*)$/s.exec(word) as RegExpExecArray;
    const path = pathFrom(this.folder, typed);
    const inFolder = relative(this.folder, path) || '.';
    const absolute = isAbsolute(typed) || typed.startsWith('~/');
    const kind = kindOf(path);
    // A program without a slash is looked for on the PATH. A folder is in the copy only if `files` names it, but an
    // absolute path would lead past the copy.
    if (kind === undefined || (isProgram && !typed.includes('/')) || (kind === 'folder' && !absolute)) return word;
    // A copy of a virtual environment's python would have none of its packages.
    const linked = isProgram && lstatSync(path).isSymbolicLink() && /\/bin\/[^/]+$/.test(path);
    if (linked || (absolute && inFolder.startsWith('..'))) return option + path;
    await this.addNamed(entry, path);
    return option + (isProgram ? `./${inFolder}` : inFolder);
  }

  /** `entry` holds a file, a folder or a glob. The last two leave out hidden files, and what is no input of the model. */
  async add(entry: Entry): Promise<void> {
    const typed = typeof entry.value === 'string' ? entry.value : entry.expected('a file, a folder or a glob');
    const path = pathFrom(this.folder, typed);
    const kind = kindOf(path);
    const pattern = kind === 'folder' ? `${escapePath(relative(this.folder, path) || '.')}/**` : typed;
    if (kind === 'file' && this.study.isInOwnRun(path))
      entry.fail(`${quoted(typed)} lies in the run's own directory. Copy it elsewhere, or choose another --out.`);
    // Whoever lists the whole folder has not chosen each file in it.
    const isWanted = (each: string): boolean =>
      this.study.mayBeInput(each) && !(path === this.folder && this.study.isPrivate(each));
    const found =
      kind === 'file'
        ? [path]
        : (await glob(pattern, { cwd: this.folder, ignore: LEFT_OUT, absolute: true })).filter(isWanted);
    if (found.length === 0)
      entry.fail(`${quoted(typed)} matches no file. Paths in a study start from the study's folder.`);
    for (const each of found) this.origins.set(relative(this.folder, each), entry);
  }

  read(): CopiedFile[] {
    let bytes = 0;
    return [...this.origins.keys()].sort().map((path, at) => {
      const entry = this.origins.get(path) as Entry;
      const whole = resolve(this.folder, path);
      const { size, mode } = statSync(whole);
      bytes += size;
      if (at >= MOST_FILES || bytes > MOST_MEGABYTES * 1e6) {
        entry.fail(
          `with ${path}, the command's files pass the limit of ${wholeNumber(MOST_FILES)} files or ${MOST_MEGABYTES} MB. Install large data on every worker outside the study's folder, and name it by an absolute path.`,
        );
      }
      try {
        return { path, executable: (mode & 0o100) !== 0, base64: readFileSync(whole, 'base64') };
      } catch (error) {
        return entry.fail(`cannot read ${path}: ${reasonOf(error)}.`);
      }
    });
  }
}
