import { join } from 'node:path';
import { haveCommonGround, type RunPair, runGate } from '../analysis/gate/gate.ts';
import type { GateResult } from '../analysis/gate/row.ts';
import { InputError } from '../support/errors.ts';
import { comparedRunOf } from './results/compared-run.ts';
import { openRun, type Run } from './results/run.ts';
import { type ThresholdOptions, thresholdsFor } from './results/thresholds.ts';
import { requireRunsIn } from './store/find-runs.ts';

/** Well above the noise: the same code took up to 8% more CPU time at a point once its machine was busy. */
const DEFAULT_TIMING_THRESHOLD = 0.3;

export interface CompareOptions extends ThresholdOptions {
  /** Also judges CPU time. */
  readonly timing?: boolean;
  readonly timingThreshold?: number;
  readonly allowInconclusive?: boolean;
}

/** By the name of each run's folder within a suite's; a lone run has the name ''. */
async function openSuite(folder: string): Promise<Map<string, Run>> {
  const runs = new Map<string, Run>();
  for (const name of requireRunsIn(folder, 1)) runs.set(name, await openRun(join(folder, name)));
  return runs;
}

/** Gives a lone run the name that its folder would have in a suite. */
const byStudyName = (suite: Map<string, Run>): Map<string, Run> =>
  new Map([...suite].map(([name, run]) => [name || run.study.name, run]));

/** The regression gate. Each side is a run or a folder of runs. */
export async function compareRuns(
  baseline: string,
  candidate: string,
  options: CompareOptions = {},
): Promise<GateResult> {
  const opened = [await openSuite(baseline), await openSuite(candidate)];
  const lone = opened.every((suite) => suite.has(''));
  // "run *.yaml" writes a lone run while one study matches, and a folder of runs from the night that two do.
  const suites = lone ? opened : opened.map(byStudyName);
  const runPairs = [...new Set(suites.flatMap((suite) => [...suite.keys()]))].map((name): RunPair => {
    const [old, fresh] = suites.map((suite) => suite.get(name)).map((run) => run && comparedRunOf(run));
    return { study: name || (fresh?.study.name as string), baseline: old, candidate: fresh };
  });
  if (!runPairs.some(haveCommonGround)) {
    throw new InputError(
      `${baseline} and ${candidate} have nothing in common: no ${lone ? '' : 'study with a '}point and a metric that both have. Give runs of the same study.`,
    );
  }
  const comparedRuns = runPairs.flatMap((runPair) => [runPair.baseline ?? [], runPair.candidate ?? []].flat());
  const timed = options.timing || options.timingThreshold !== undefined;
  const settings = {
    thresholdOf: thresholdsFor(options, comparedRuns),
    timingThreshold: timed ? (options.timingThreshold ?? DEFAULT_TIMING_THRESHOLD) : undefined,
    allowInconclusive: options.allowInconclusive,
  };
  // Results that were kept from before an interrupted run are a sound baseline, but say nothing of the candidate.
  const unfinished = suites.flatMap((suite, side) =>
    [...suite.values()]
      .filter((run) => !run.allTried || (side === 1 && run.awaitsSuccessor))
      .map(({ directory }) => directory),
  );
  return runGate(runPairs, settings, unfinished);
}
