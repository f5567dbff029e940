import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { historyOf, type StudyHistory } from '../analysis/history/history.ts';
import type { Subject } from '../analysis/results/subject.ts';
import { openRun } from './results/run.ts';
import { subjectOf } from './results/subjects.ts';
import { type ThresholdOptions, thresholdsFor } from './results/thresholds.ts';
import { requireRunsIn } from './store/find-runs.ts';

/** A folder of nights, each a folder of studies. */
const DEEPEST = 2;

export async function readHistory(folders: readonly string[], options: ThresholdOptions = {}): Promise<StudyHistory[]> {
  const directories = folders.flatMap((folder) => requireRunsIn(folder, DEEPEST).map((name) => join(folder, name)));
  // A link such as "latest" leads to a run that is there already.
  const distinct = new Map(directories.toReversed().map((directory) => [realpathSync(directory), directory]));
  const subjects: Subject[] = [];
  for (const directory of [...distinct.values()].reverse()) subjects.push(subjectOf(await openRun(directory)));
  return historyOf(subjects, thresholdsFor(options, subjects));
}
