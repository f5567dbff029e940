/** Finds what a reader must know before trusting a run's numbers. note-wording.ts puts it into words. */

import { groupBy } from '../../support/collections.ts';
import { replicationRange } from '../point-names.ts';
import { type Analysis, isComplete } from '../results/analyse.ts';
import type { FailedReplications } from '../results/columns.ts';
import type { PointResult } from '../results/result-store.ts';
import { DOUBTS, type Doubt } from '../results/summary.ts';
import type { Note } from './model.ts';
import { type Caution, failureMessage, type PlainKind, type Terminal, worded } from './note-wording.ts';
import type { PlannerView } from './planner-view.ts';

const MAX_FAILURE_MESSAGES = 5;
/** Below this many replications, the report recalls that rare events go unseen. */
const FEW_REPLICATIONS = 1000;

const isShown = (metric: number, terminal: Terminal | undefined): boolean => terminal?.metrics.includes(metric) ?? true;

function pointsWhere({ results }: Analysis, test: (result: PointResult, index: number) => unknown): number[] {
  return [...results.keys()].filter((index) => test(results[index], index));
}

const atPoints = (kind: PlainKind, points: number[]): Caution[] => (points.length === 0 ? [] : [{ kind, points }]);

/** Collects the points and metrics that one caution concerns. They must be added point by point. */
class Scope {
  private readonly points: number[] = [];
  private readonly metrics = new Set<number>();
  private readonly metricsAtFirst: number[] = [];

  add(point: number, metric: number): void {
    if (this.points.at(-1) !== point) this.points.push(point);
    if (this.points.length === 1) this.metricsAtFirst.push(metric);
    this.metrics.add(metric);
  }

  /** The caution with these facts, or none if nothing was added. */
  caution(facts: { kind: PlainKind } | { kind: 'unreliable'; doubt: Doubt }): Caution[] {
    const { points, metricsAtFirst } = this;
    const metrics = [...this.metrics].sort((a, b) => a - b);
    return points.length === 0 ? [] : [{ ...facts, points, metrics, metricsAtFirst }];
  }
}

function mismatches({ study: { mismatch } }: Analysis): Caution[] {
  if (mismatch === undefined) return [];
  const { point, replication, reason } = mismatch;
  return [{ kind: 'non-deterministic', points: point === undefined ? [] : [point], replication, reason }];
}

/** One caution for all the points whose first failure has the same message, and then one on what follows from them. */
function failures(analysis: Analysis, kind: 'failed' | 'abandoned', terminal: Terminal | undefined): Caution[] {
  const member = kind === 'failed' ? 'failure' : 'abandonment';
  const affected = pointsWhere(analysis, (result) => result[member]);
  const failureAt = (point: number): FailedReplications => analysis.results[point][member] as FailedReplications;
  const groups = [...groupBy(affected, (at) => failureMessage(failureAt(at), terminal).split('\n', 1)[0]).values()];
  const cautions = groups.slice(0, MAX_FAILURE_MESSAGES).map((points): Caution => {
    const count = points.reduce((sum, point) => sum + failureAt(point).count, 0);
    return { kind, points, count, first: failureAt(points[0]) };
  });
  const others = groups.slice(MAX_FAILURE_MESSAGES).flat();
  others.sort((a, b) => a - b);
  const consequence = kind === 'failed' ? 'no-mean-after-failure' : 'no-mean-after-abandonment';
  return [...cautions, ...atPoints('other-failures', others), ...atPoints(consequence, affected)];
}

/** A caution for each status and doubt that no failure explains, and one that counts the doubted metrics not on show. */
function statuses({ results }: Analysis, terminal: Terminal | undefined): { shown: Caution[]; others: Caution[] } {
  const [optional, unfinished, unstable, imprecise, others] = Array.from({ length: 5 }, () => new Scope());
  const doubts = new Map(DOUBTS.map((doubt) => [doubt, new Scope()]));
  for (const [point, { estimates, failure, abandonment }] of results.entries()) {
    for (const [metric, estimate] of estimates.entries()) {
      const status = estimate?.status;
      if (status === 'failed' && !failure) optional.add(point, metric);
      if (status === 'partial' && !abandonment) unfinished.add(point, metric);
      if (status === 'unstable') unstable.add(point, metric);
      if (status !== 'unreliable' && status !== 'imprecise') continue;
      if (isShown(metric, terminal)) {
        if (status === 'imprecise') imprecise.add(point, metric);
        if (estimate?.doubt) doubts.get(estimate.doubt)?.add(point, metric);
      } else others.add(point, metric);
    }
  }
  const shown = [
    ...optional.caution({ kind: 'optional-metric' }),
    ...unfinished.caution({ kind: 'unfinished' }),
    ...unstable.caution({ kind: 'unstable' }),
    ...imprecise.caution({ kind: 'imprecise' }),
    ...[...doubts].flatMap(([doubt, scope]) => scope.caution({ kind: 'unreliable', doubt })),
  ];
  return { shown, others: others.caution({ kind: 'other-metrics' }) };
}

function unpairedPoints(analysis: Analysis): Caution[] {
  const { compare } = analysis.study;
  if (compare === undefined) return [];
  const isUnpaired = ({ point }: PointResult): boolean =>
    point.baseline === undefined && point.values[compare.axis] !== compare.baseline;
  return atPoints('no-baseline', pointsWhere(analysis, isUnpaired));
}

function robustnessCautions(analysis: Analysis, terminal: Terminal | undefined): Caution[] {
  const { study, results, changesAt } = analysis;
  if (study.robustness === undefined) return [];
  // A change can be unreliable although both of its means are sound, and then no note on the estimates explains it.
  const changes = new Scope();
  for (const [index, result] of results.entries()) {
    const { nominal } = result.point;
    if (nominal === undefined) continue;
    for (const [metric, row] of changesAt(index).entries()) {
      if (!isShown(metric, terminal) || row?.status !== 'unreliable' || row.low === row.high) continue;
      const sound = [result, results[nominal]].every(({ estimates }) => estimates[metric]?.status === 'ok');
      if (sound) changes.add(index, metric);
    }
  }
  const unanchored = pointsWhere(analysis, ({ point }) => point.nominal === undefined);
  const unstable = pointsWhere(analysis, (each, at) => each.point.nominal === at && each.stability === 'unstable');
  return [
    ...atPoints('no-nominal', unanchored),
    ...atPoints('unstable-nominal', unstable),
    ...changes.caution({ kind: 'unreliable-change' }),
  ];
}

/** An axis changed no result if, whatever the other axes hold, all its values gave the very same replications. */
function isIdle(results: readonly PointResult[], axis: number): boolean {
  const byOthers = new Map<string, number>();
  for (const { point, fingerprint } of results) {
    const others = JSON.stringify(point.values.toSpliced(axis, 1));
    if ((byOthers.get(others) ?? fingerprint) !== fingerprint) return false;
    byOthers.set(others, fingerprint);
  }
  // An axis that only ever moves with others is idle if they all are.
  return byOthers.size < results.length || results.every(({ fingerprint }) => fingerprint === results[0].fingerprint);
}

function idleAxes(analysis: Analysis): Caution[] {
  const { study, results } = analysis;
  const idle = [...study.axes.keys()].filter((axis) => isIdle(results, axis));
  if (idle.length === 0 || !isComplete(analysis)) return [];
  const eventsUnmet = results.some(({ estimates }) => estimates.some((each) => each?.doubt === 'disturbance'));
  return idle.map((axis) => ({ kind: 'idle-axis', axis, eventsUnmet }));
}

/** The notes on a run's results, for a terminal if one is given, and otherwise for a page. */
export function resultNotes(analysis: Analysis, view?: PlannerView, terminal?: Terminal): Note[] {
  const word = (caution: Caution): Note => worded(caution, analysis, terminal);
  const { shown, others } = statuses(analysis, terminal);
  const cautions = [
    ...mismatches(analysis),
    ...failures(analysis, 'failed', terminal),
    ...failures(analysis, 'abandoned', terminal),
    ...shown,
    ...unpairedPoints(analysis),
    ...robustnessCautions(analysis, terminal),
    ...(view ? [] : idleAxes(analysis)),
  ];
  return [...cautions.map(word), ...(view?.notes?.() ?? []), ...others.map(word)];
}

/** The notes that follow from the study alone, which only the page has. */
export function studyNotes(analysis: Analysis): Note[] {
  const { study } = analysis;
  const cautions = study.warnings.map((message): Caution => ({ kind: 'scenario-warning', message }));
  const [fewest, most] = replicationRange(study);
  // Each replication of an `averaged` metric holds many events, so the count understates what such a metric has seen.
  const metrics = study.metrics.flatMap(({ kind }, index) => (kind === 'averaged' || kind === 'constant' ? [] : index));
  if (fewest < FEW_REPLICATIONS && metrics.length > 0) cautions.push({ kind: 'rare-events', metrics, fewest, most });
  return cautions.map((caution) => worded(caution, analysis));
}
