/** The regression gate: every study, point and metric of a candidate against its baseline. */

import { counted, listed } from '../../support/wording.ts';
import {
  answersOf,
  type ComparedRun,
  changesBetween,
  type Matching,
  matchPoints,
  placeIn,
  settingsOf,
} from './compared-run.ts';
import { checkNewPoint, comparePoint, compareSearches } from './point.ts';
import { CPU_TIME, type Finding, type GateResult, type GateRow, type RowPlace, VERDICTS } from './row.ts';
import { type MeasuredChange, type Threshold, testChange } from './threshold.ts';
import { type Cost, costOf, MIN_MS_OF_A_POINT, pooled, testTiming } from './timing.ts';

export interface GateSettings {
  thresholdOf(metric: string): Threshold;
  /** The share by which CPU time may grow. Undefined leaves it unjudged. */
  readonly timingThreshold?: number;
  readonly allowInconclusive?: boolean;
}

/** A study of a suite. One of its runs may be lacking. */
export interface RunPair {
  readonly study: string;
  readonly baseline?: ComparedRun;
  readonly candidate?: ComparedRun;
}

interface Entry {
  readonly place: RowPlace;
  readonly outcome: Finding | MeasuredChange;
}

const placeOf = (study: string, run: ComparedRun, point: number, metric: string | null): RowPlace => ({
  study,
  point: run.study.points[point].id,
  parameters: settingsOf(run, point),
  metric,
});

const wholeStudy = (study: string, metric: string | null): RowPlace => ({ study, point: null, parameters: {}, metric });

function timingEntries(
  study: string,
  runs: readonly [ComparedRun, ComparedRun],
  { pairs }: Matching,
  relative: number,
  notes: string[],
): Entry[] {
  const [old, fresh] = runs.map((run) => listed(run.hardware().toSorted()));
  if (old !== fresh) notes.push(`${study} ran on different hardware: ${old}, and then ${fresh}.`);
  const timed = pairs
    .map((pair) => ({
      point: pair[1],
      costs: runs.map((run, side) => costOf(run.timings(pair[side]))) as [Cost, Cost],
    }))
    .filter(({ costs }) => costs.every(({ count }) => count > 0));
  if (timed.length === 0) return [];
  const long =
    timed.length === 1 ? [] : timed.filter(({ costs }) => costs.some(({ totalMs }) => totalMs >= MIN_MS_OF_A_POINT));
  return [
    {
      place: wholeStudy(study, CPU_TIME),
      outcome: testTiming(pooled(timed.map(({ costs }) => costs)), relative, old === fresh),
    },
    ...long.map(({ point, costs }) => ({
      place: placeOf(study, runs[1], point, CPU_TIME),
      outcome: testTiming(costs, relative, old === fresh),
    })),
  ];
}

function newEntries(study: string, candidate: ComparedRun, points: readonly number[]): Entry[] {
  return points.flatMap((point) => {
    const outcome = checkNewPoint(candidate, point);
    return outcome === undefined ? [] : { place: placeOf(study, candidate, point, null), outcome };
  });
}

function entriesOf({ study, baseline, candidate }: RunPair, settings: GateSettings, notes: string[]): Entry[] {
  if (candidate === undefined)
    return [
      { place: wholeStudy(study, null), outcome: { verdict: 'missing', reason: 'the candidate lacks this study' } },
    ];
  if (baseline === undefined) {
    notes.push(`${study} is new, and has no baseline.`);
    return newEntries(study, candidate, answersOf(candidate));
  }
  const runs = [baseline, candidate] as const;
  const matching = matchPoints(...runs);
  const changes = changesBetween(...runs);
  if (changes.length > 0) notes.push(`Changed in ${study}: ${listed(changes, 30)}.`);
  if (matching.added.length > 0) {
    const example = placeIn(settingsOf(candidate, matching.added[0]));
    notes.push(`${study} has ${counted(matching.added.length, 'new point')} with no baseline, such as ${example}.`);
  }
  if (runs.some(({ study }) => study.mismatch))
    notes.push(`${study} is non-deterministic, so its rows differ even where the code does not.`);
  const vanished: Finding = { verdict: 'missing', reason: 'the candidate lacks this point' };
  return [
    ...matching.vanished.map((point) => ({ place: placeOf(study, baseline, point, null), outcome: vanished })),
    ...matching.pairs.flatMap((pair) => {
      const place = placeOf(study, candidate, pair[1], null);
      const parameters = { ...settingsOf(baseline, pair[0]), ...place.parameters };
      const search = compareSearches(runs, pair);
      const outcomes = comparePoint(runs, pair, settings.thresholdOf);
      return [...(search ? [{ metric: null, outcome: search }] : []), ...outcomes].map(({ metric, outcome }) => ({
        place: { ...place, parameters, metric },
        outcome,
      }));
    }),
    ...newEntries(study, candidate, matching.added),
    ...(settings.timingThreshold === undefined
      ? []
      : timingEntries(study, runs, matching, settings.timingThreshold, notes)),
  ];
}

/** Whether there is anything to compare at all. */
export function haveCommonGround({ baseline, candidate }: RunPair): boolean {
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
  const notes = unfinished.map((directory) => `${directory} is not finished. Run its study again.`);
  const entries = runPairs.flatMap((runPair) => entriesOf(runPair, settings, notes));
  const tests = entries.filter(({ outcome }) => !('verdict' in outcome)).length;
  const rows = entries
    .map(
      ({ place, outcome }): GateRow => ({ ...place, ...('verdict' in outcome ? outcome : testChange(outcome, tests)) }),
    )
    .sort((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict));
  const fails = rows.some(({ verdict }) => verdict === 'regressed' || verdict === 'missing');
  const open = rows.some((row) => row.unfinished || (row.verdict === 'inconclusive' && !settings.allowInconclusive));
  return { status: fails ? 1 : open || unfinished.length > 0 ? 3 : 0, rows, notes };
}
