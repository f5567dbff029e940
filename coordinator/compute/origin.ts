import { execFile } from 'node:child_process';
import { relative } from 'node:path';
import { promisify } from 'node:util';
import type { Origin } from '../../analysis/gate/compared-run.ts';
import { hashOf } from '../../support/content.ts';
import type { StudySource } from '../study/read-study.ts';

const GIT_MS = 5000;

/** Undefined outside a repository, and without git. */
async function commitAt(folder: string): Promise<string | undefined> {
  // With every tag excluded, this gives the commit's hash, marked if tracked files have been changed since.
  const words = ['describe', '--always', '--dirty', '--abbrev=12', '--exclude=*'];
  const described = await promisify(execFile)('git', words, { cwd: folder, timeout: GIT_MS }).catch(() => undefined);
  return described?.stdout.trim();
}

/** When, and from which commit of the study's folder, a run is made. */
export async function originOf(folder: string, label: string | undefined): Promise<Origin> {
  return { at: new Date().toISOString(), label, commit: await commitAt(folder) };
}

/** Tells apart studies of one name. It survives moving a study together with its runs, and gives away no path. */
export const sourceOf = (study: StudySource, scenario: string, directory: string): string =>
  hashOf(typeof study === 'string' ? `file ${relative(directory, study)}` : `script ${scenario}`);
