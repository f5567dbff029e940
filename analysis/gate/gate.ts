/** The regression gate: every study, point and metric of a candidate against its baseline. */

import type { Screen } from '../../support/sharing.ts';
import { counted, listed } from '../../support/wording.ts';
import { answersOf, type ComparedRun, changesBetween, matchPoints, placeIn, settingsOf } from './compared-run.ts';
import { checkNewPoint, comparePoint, type Outcome } from './point.ts';
import { CPU_TIME, type GateResult, type GateRow, VERDICTS } from './row.ts';
import { type Threshold, testChange } from './threshold.ts';
import { type Cost, costOf, MIN_POINT_MS, pooled, testTiming } from './timing.ts';

interface GateSettings {
  thresholdOf(metric: string): Threshold;
  /** The share by which CPU time may grow. Undefined leaves it unjudged. */
  readonly timingThreshold?: number;
  readonly allowInconclusive?: boolean;
  /** For notes that are to be shared. */
  readonly screen?: Screen;
}

/** A study of a suite. One of its runs may be lacking. */
export interface RunPair {
  readonly study: string;
  readonly baseline?: ComparedRun;
  readonly candidate?: ComparedRun;
}

/** A row of a study, before the number of tests is known. */
type Entry = Pick<GateRow, 'point' | 'parameters' | 'metric'> & { readonly outcome: Outcome };

const studyEntry = (outcome: Outcome): Entry => ({ point: null, parameters: {}, metric: null, outcome });

function pointEntry(run: ComparedRun, point: number, outcome: Outcome): Entry {
  return { point: run.study.points[point].id, parameters: settingsOf(run, point), metric: null, outcome };
}

function* timingEntries(
  runs: readonly ComparedRun[],
  pairs: readonly (readonly number[])[],
  relative: number,
  sameHardware: boolean,
): Generator<Entry> {
  const timed = pairs
    .map((pair) => ({ pair, costs: runs.map((run, side) => costOf(run.timings(pair[side]))) as [Cost, Cost] }))
    .filter(({ costs }) => costs.every(({ count }) => count > 0));
  if (timed.length === 0) return;
  const inAll = pooled(timed.map(({ costs }) => costs));
  yield { ...studyEntry(testTiming(inAll, relative, sameHardware)), metric: CPU_TIME };
  for (const { pair, costs } of timed) {
    if (timed.length > 1 && costs.some(({ totalMs }) => totalMs >= MIN_POINT_MS))
      yield { ...pointEntry(runs[1], pair[1], testTiming(costs, relative, sameHardware)), metric: CPU_TIME };
  }
}

function* entriesOf(runPair: RunPair, settings: GateSettings, notes: string[]): Generator<Entry> {
  const { study, baseline, candidate } = runPair;
  const missing = (what: string): Outcome => ({ verdict: 'missing', reason: `the candidate lacks this ${what}` });
  if (candidate === undefined) return yield studyEntry(missing('study'));
  const newEntries = (point: number): Entry[] =>
    checkNewPoint(candidate, point).map((finding) => pointEntry(candidate, point, finding));
  if (baseline === undefined) {
    notes.push(`${study} is new, and has no baseline.`);
    return yield* answersOf(candidate).flatMap(newEntries);
  }
  const runs = [baseline, candidate] as const;
  const { pairs, vanished, added } = matchPoints(...runs);
  const changes = changesBetween(...runs);
  if (changes.length > 0) notes.push(`Changed in ${study}: ${listed(changes, 30)}.`);
  if (added.length > 0) {
    const example = placeIn(settingsOf(candidate, added[0]));
    notes.push(`${study} has ${counted(added.length, 'new point')} with no baseline, such as ${example}.`);
  }
  if (runs.some(({ study }) => study.mismatch))
    notes.push(`${study} is non-deterministic, so its rows differ even where the code does not.`);
  for (const point of vanished) yield pointEntry(baseline, point, missing('point'));
  for (const pair of pairs) {
    const point = candidate.study.points[pair[1]].id;
    const parameters = { ...settingsOf(baseline, pair[0]), ...settingsOf(candidate, pair[1]) };
    for (const [metric, outcome] of comparePoint(runs, pair, settings.thresholdOf))
      if (outcome !== undefined) yield { point, parameters, metric, outcome };
  }
  yield* added.flatMap(newEntries);
  if (settings.timingThreshold === undefined) return;
  const [old, fresh] = runs.map((run) => listed(run.hardware().toSorted()));
  if (old !== fresh) notes.push(`${study} ran on different hardware: ${old}, and then ${fresh}.`);
  yield* timingEntries(runs, pairs, settings.timingThreshold, old === fresh);
}

/** Whether there is anything to compare at all. */
export function areComparable({ baseline, candidate }: RunPair): boolean {
  if (baseline === undefined || candidate === undefined) return false;
  const names = new Set(candidate.study.metrics.map(({ name }) => name));
  return (
    baseline.study.metrics.some(({ name }) => names.has(name)) && matchPoints(baseline, candidate).pairs.length > 0
  );
}

/** `unfinished` names the runs that lack replications, at whatever point. */
export function runGate(
  runPairs: readonly RunPair[],
  settings: GateSettings,
  unfinished: readonly string[] = [],
): GateResult {
  const remarks: string[] = [];
  const entries = runPairs.flatMap((runs) =>
    Array.from(entriesOf(runs, settings, remarks), (entry) => ({ study: runs.study, ...entry })),
  );
  const tests = entries.filter(({ outcome }) => !('verdict' in outcome)).length;
  const rows = entries
    .map(({ outcome, ...place }) => ({ ...place, ...('verdict' in outcome ? outcome : testChange(outcome, tests)) }))
    .sort((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict));
  const notes = unfinished.map((directory) => `${directory} is not finished. Run its study again.`);
  for (const remark of remarks) notes.push(settings.screen?.(remark) ?? remark);
  const fails = rows.some(({ verdict }) => verdict === 'regressed' || verdict === 'missing');
  const open = rows.some((row) => row.unfinished || (row.verdict === 'inconclusive' && !settings.allowInconclusive));
  return { status: fails ? 1 : open || unfinished.length > 0 ? 3 : 0, rows, notes };
}
