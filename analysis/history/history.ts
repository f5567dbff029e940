/** Each metric of each point over many runs of a study. */

import { groupBy } from '../../support/collections.ts';
import {
  answersOf,
  type ComparedRun,
  type MetricResult,
  matchPoints,
  settingsOf,
  withMetrics,
} from '../gate/compared-run.ts';
import { pairedDifference } from '../gate/difference.ts';
import { amountOf, CONFIDENCE, type Threshold } from '../gate/threshold.ts';
import { type Column, inMemory } from '../results/columns.ts';
import type { Cell, MetricInfo } from '../results/study-description.ts';
import type { Estimate } from '../results/summary.ts';
import { levelOfEach } from '../statistics/critical-values.ts';
import { type ChangePoint, type Observation, segment } from './change-points.ts';

type Reading = Pick<Estimate, 'mean' | 'low' | 'high' | 'status'> & { readonly run: number };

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

/**
 * Follows one metric at one point. A run that met the same random numbers is paired with the first run since the last
 * change, not with the one before it, so that a drift shows once its steps add up to the threshold. The error rate holds
 * over `tests` such pairings. Runs of a `noisy` scenario are never paired.
 */
class TrendBuilder {
  private readonly readings: Reading[] = [];
  private readonly pairedChanges: ChangePoint[] = [];
  /** Runs that repeat a seed share its random numbers, so they are one observation. A change within a seed begins a new series. */
  private readonly series: Observation[][] = [[]];
  private anchor?: { run: number; column: Column; streams: string };

  constructor(
    readonly metric: MetricInfo,
    private readonly threshold: Threshold,
    private readonly tests: number,
    private readonly noisy: boolean,
  ) {}

  /** `streams` names the run's random numbers. */
  add(run: number, { estimate, pseudoValues: column }: MetricResult, streams: string): void {
    const { n, mean, sd, status } = estimate;
    this.readings.push({ run, mean, low: estimate.low, high: estimate.high, status });
    if (mean === null || status === 'partial') return;
    if (this.anchor?.streams === streams) {
      const { before, after, estimate: change, interval } = pairedDifference(this.anchor.column, column, this.metric);
      const { low = 0, high = 0 } = interval(levelOfEach(CONFIDENCE, this.tests)) ?? {};
      if (Math.abs(change) <= amountOf(this.threshold, before) || (low <= 0 && high >= 0)) return;
      this.pairedChanges.push({ run, since: this.anchor.run, before, after });
      this.series.push([]);
    }
    if (!this.noisy) this.anchor = { run, column: inMemory(column), streams };
    if (sd !== null) this.series[this.series.length - 1].push({ run, n, mean, sd });
  }

  finish(parameters: Trend['parameters']): Trend {
    const { metric, readings, pairedChanges, series, threshold, tests, noisy } = this;
    const changes = [...pairedChanges, ...series.flatMap((each) => segment(each, threshold, tests, noisy))];
    return { metric, parameters, readings, changes: changes.sort((a, b) => a.run - b.run) };
  }
}

/** Follows the points and metrics of the latest run back through the others. */
function trendsOf(runs: readonly ComparedRun[], thresholdOf: (metric: string) => Threshold, tests: number): Trend[] {
  const latest = runs[runs.length - 1];
  const partners = runs.map((run) => new Map(matchPoints(run, latest).pairs.map(([old, fresh]) => [fresh, old])));
  const noisy = runs.some(({ deterministic }) => !deterministic);
  return answersOf(latest).flatMap((point) => {
    const trends = latest.study.metrics.map(
      (metric) => new TrendBuilder(metric, thresholdOf(metric.name), tests, noisy),
    );
    for (const [run, compared] of runs.entries()) {
      const partner = partners[run].get(point);
      if (partner === undefined) continue;
      withMetrics(compared, partner, (results) => {
        for (const trend of trends) {
          const result = results.get(trend.metric.name);
          if (result) trend.add(run, result, compared.streams);
        }
      });
    }
    return trends.map((trend) => trend.finish(settingsOf(latest, point)));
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
