/** Each metric of each point over many runs of a study. */

import { groupBy } from '../../support/collections.ts';
import { answersOf, type ComparedRun, matchPoints, settingsOf, withEstimates } from '../gate/compared-run.ts';
import type { Threshold } from '../gate/threshold.ts';
import { inMemory } from '../results/columns.ts';
import { estimatorOf } from '../results/estimator.ts';
import type { Cell, MetricInfo } from '../results/study-description.ts';
import type { Status } from '../results/summary.ts';
import { type ChangePoint, type Observation, PairedChangeDetector, segment } from './change-points.ts';

export interface Reading {
  readonly run: number;
  readonly mean: number | null;
  readonly low: number | null;
  readonly high: number | null;
  readonly status: Status;
}

export interface Trend {
  readonly metric: MetricInfo;
  readonly parameters: Readonly<Record<string, Cell>>;
  readonly readings: readonly Reading[];
  readonly changes: readonly ChangePoint[];
}

export interface StudyHistory {
  readonly study: string;
  /** Oldest first. */
  readonly runs: readonly ComparedRun[];
  readonly trends: readonly Trend[];
}

/** Follows the points and metrics of the latest run back through the others. */
function trendsOf(runs: readonly ComparedRun[], thresholdOf: (metric: string) => Threshold, tests: number): Trend[] {
  const latest = runs[runs.length - 1];
  const partners = runs.map((run) => new Map(matchPoints(run, latest).pairs.map(([old, fresh]) => [fresh, old])));
  const noisy = runs.some(({ deterministic }) => !deterministic);
  return answersOf(latest).flatMap((point) => {
    const tracks = latest.study.metrics.map((metric) => ({
      metric,
      readings: [] as Reading[],
      // Runs that repeat a seed share its random numbers, so they are one observation. A change within a seed begins a new series.
      series: [[]] as Observation[][],
      detector: new PairedChangeDetector(thresholdOf(metric.name), tests, estimatorOf(metric)),
    }));
    for (const [run, compared] of runs.entries()) {
      const partner = partners[run].get(point);
      if (partner === undefined) continue;
      const { study } = compared;
      const { estimates, pseudoValues } = withEstimates(compared, partner, (estimated) => ({
        estimates: estimated.estimates,
        pseudoValues: estimated.pseudoValues.map(inMemory),
      }));
      for (const { metric, readings, series, detector } of tracks) {
        const index = study.metrics.findIndex(({ name }) => name === metric.name);
        const estimate = estimates[index];
        if (estimate === undefined) continue;
        const { n, mean, sd, low, high, status } = estimate;
        readings.push({ run, mean, low, high, status });
        if (mean === null || status === 'partial') continue;
        if (!noisy && !detector.add(run, pseudoValues[index], compared.streams)) continue;
        if (detector.changes.at(-1)?.run === run) series.push([]);
        if (sd !== null) series[series.length - 1].push({ run, n, mean, sd });
      }
    }
    return tracks.map(({ metric, readings, series, detector }) => ({
      metric,
      parameters: settingsOf(latest, point),
      readings,
      changes: [
        ...detector.changes,
        ...series.flatMap((each) => segment(each, thresholdOf(metric.name), tests, noisy)),
      ].sort((a, b) => a.run - b.run),
    }));
  });
}

/** Runs belong together if their studies have one name, and are put in order of their dates. */
export function historyOf(
  comparedRuns: readonly ComparedRun[],
  thresholdOf: (metric: string) => Threshold,
): StudyHistory[] {
  const studies = [...groupBy(comparedRuns, ({ study }) => study.name)].map(([study, runs]) => ({
    study,
    runs: runs.toSorted((a, b) => Date.parse(a.origin.at) - Date.parse(b.origin.at)),
  }));
  const tests = studies.reduce((sum, { runs }) => {
    const latest = runs[runs.length - 1];
    return sum + (runs.length - 1) * answersOf(latest).length * latest.study.metrics.length;
  }, 0);
  return studies.map(({ study, runs }) => ({ study, runs, trends: trendsOf(runs, thresholdOf, tests) }));
}
