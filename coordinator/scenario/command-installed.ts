/** Finds what a command uses that does not travel: programs, their interpreters, and files outside the study's folder. */
import { realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { reasonOf } from '../../support/errors.ts';
import {
  digestOf,
  headOf,
  interpreterLine,
  isExecutable,
  locate,
  PLATFORM,
  placeOfFile,
  stampOf,
  statsOf,
} from '../../workers/models/command/installed.ts';
import type { InstalledFile, Specification } from '../../workers/models/command/specification.ts';
import type { Entry } from '../entries/entry.ts';
import { namesIn } from './command-files.ts';
import type { StudyFolder } from './command-folder.ts';

const INTERPRETER =
  /^(python|pypy|node|deno|bun|tsx|npx|uv|poetry|conda|ruby|perl|php|lua|luajit|R|Rscript|julia|java|dotnet|mono|octave|matlab|(ba|da|z)?sh|mpirun|mpiexec)[\d.]*$/;
const SCRIPT = /\.(py|[cm]?[jt]s|rb|pl|php|lua|r|jl|jar|m|sh|tcl|awk)$/i;
/** The system's own tools, such as nice and timeout, differ between distributions. */
const SYSTEM_FOLDER = /^(\/usr)?\/s?bin\//;
/** The first bytes of an ELF file, and of a Mach-O file for one processor or for several. */
const COMPILED = ['\x7fELF', '\xcf\xfa\xed\xfe', '\xca\xfe\xba\xbe'];

const interpretersIn = (head: string): string[] =>
  Buffer.from(interpreterLine(head).slice(2), 'latin1').toString().split(/\s+/).filter(Boolean);

export interface Installed {
  readonly files: InstalledFile[];
  /** Their contents, with no trace of where they were found. */
  readonly identity: string[];
}

export async function findInstalled(
  { words, files: copied, env, versionCheck }: Pick<Specification, 'words' | 'files' | 'env' | 'versionCheck'>,
  folder: StudyFolder,
  origin: Entry,
): Promise<Installed> {
  const named = new Set(words.flatMap(namesIn));
  const scripts = copied.filter(({ executable }) => executable);
  const interpreters = new Set(scripts.flatMap(({ base64 }) => interpretersIn(atob(base64.slice(0, 1024)))));
  if (words.slice(1).some((word) => SCRIPT.test(word)) && !SCRIPT.test(words[0])) interpreters.add(words[0]);

  /** Workers may have their own build of an interpreter, and of a program that is compiled for another processor. */
  function sameOn(name: string, path: string, head: string): string {
    const isTool = INTERPRETER.test(basename(name)) || SYSTEM_FOLDER.test(realpathSync(path));
    if (interpreters.has(name) || (isTool && isExecutable(statsOf(path)))) return 'nowhere';
    if (!COMPILED.some((start) => head.startsWith(start))) return 'everywhere';
    return versionCheck ? 'nowhere' : PLATFORM;
  }

  const installed: Installed = { files: [], identity: [] };
  // The loop also visits the interpreters that it adds.
  const names = new Set([...named, ...interpreters]);
  for (const name of names) {
    const path = locate(name, env?.PATH);
    if (path === undefined || folder.isOutputStream(path) || (folder.isExcluded(path) && name !== words[0])) continue;
    try {
      const stamp = stampOf(path);
      const head = headOf(path);
      const digest = await digestOf(path);
      installed.files.push({ name, digest, stamp, place: placeOfFile(path), sameOn: sameOn(name, path, head) });
      installed.identity.push(interpreterLine(head), digest);
      for (const interpreter of interpretersIn(head)) {
        names.add(interpreter);
        interpreters.add(interpreter);
      }
    } catch (error) {
      origin.fail(
        `cannot read ${path}, which the command names: ${reasonOf(error)}. If no result depends on it, add "!${path}" to files.`,
      );
    }
  }
  return installed;
}
