import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { ComparedRun } from '../analysis/gate/compared-run.ts';
import { historyOf, type StudyHistory } from '../analysis/history/history.ts';
import { comparedRunOf } from './results/compared-run.ts';
import { openRun } from './results/run.ts';
import { type ThresholdOptions, thresholdsFor } from './results/thresholds.ts';
import { requireRunsIn } from './store/find-runs.ts';

/** A folder of nights, each a folder of studies. */
const DEEPEST = 2;

export async function readHistory(folders: readonly string[], options: ThresholdOptions = {}): Promise<StudyHistory[]> {
  const directories = folders.flatMap((folder) => requireRunsIn(folder, DEEPEST).map((name) => join(folder, name)));
  // A link such as "latest" leads to a run that is there already.
  const distinct = new Map(directories.toReversed().map((directory) => [realpathSync(directory), directory]));
  const comparedRuns: ComparedRun[] = [];
  for (const directory of [...distinct.values()].reverse()) comparedRuns.push(comparedRunOf(await openRun(directory)));
  return historyOf(comparedRuns, thresholdsFor(options, comparedRuns));
}
