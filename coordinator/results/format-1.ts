/**
 * The migration from format 1, which did not store what its planners decided. The decisions are read off the log:
 * a point's count from its rows, and a search's finalists from the designs that have rows of a confirmation.
 * The numbers here are those of format 1, and must not follow the planners.
 */

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Columns, columnsOf, IN_MEMORY, valuesOf } from '../../analysis/results/columns.ts';
import type { Precision } from '../../analysis/results/study-description.ts';
import { type EstimatorSettings, isPrecise, summarise } from '../../analysis/results/summary.ts';
import { momentsOf, ROUNDING } from '../../analysis/statistics/moments.ts';
import { wilsonInterval } from '../../analysis/statistics/proportion-interval.ts';
import { groupBy } from '../../support/collections.ts';
import { canonicalJson } from '../../support/plain-data.ts';
import { estimatorSettingsOf, evidenceOf } from '../planners/choose.ts';
import { conclude, unconfirmed } from '../planners/optimize/conclusion.ts';
import { finalistsOf } from '../planners/optimize/confirm.ts';
import { type Choice, countOfDesigns, everyChoice, type Refusal } from '../planners/optimize/designs.ts';
import type { Design, Measurement } from '../planners/optimize/evaluator.ts';
import { isSmooth, Scorer } from '../planners/optimize/score.ts';
import type { Optimize } from '../planners/optimize/section.ts';
import type { Decisions, SearchDecision } from '../store/decisions.ts';
import type { IndexedPoint } from '../store/log-index.ts';
import type { Span } from '../store/range-set.ts';
import { readPoint } from '../store/read-sample.ts';
import { withColumns } from '../store/scratch.ts';
import { axisNames, sameValue } from '../study/grid.ts';
import type { Values } from '../study/study.ts';
import { searchDecision } from './decide.ts';
import type { StoredPoints } from './stored-points.ts';

const FIRST_LOOK = 10;
const FIRST_CONFIRMING = 2 ** 30;

/** A log also holds rows that were run ahead of need, so its length alone does not tell where a point stopped. */
function stoppedWith(
  columns: Columns,
  point: IndexedPoint,
  settings: EstimatorSettings,
  precision: Precision,
): boolean {
  const { stability, estimates } = summarise({ ...point, replications: columns.rows }, columns, settings);
  const targets = [...estimates.entries()].filter(([at]) => precision.metrics.includes(settings.metrics[at].name));
  if (stability === 'unstable' || targets.some(([, estimate]) => estimate?.status === 'failed')) return true;
  return targets.every(([at, estimate]) => {
    if (estimate === undefined || estimate.method === 'exact') return true;
    if (estimate.method === 'wilson')
      return isPrecise(
        { ...estimate, ...wilsonInterval(estimate.mean as number, estimate.n, settings.confidence) },
        precision,
      );
    if (!isPrecise(estimate, precision)) return false;
    const { n, mean, sd, skewness } = momentsOf(valuesOf(columns.byMetric[at]));
    return n >= (sd <= ROUNDING * Math.abs(mean) ? 3 / Math.max(precision.precision, 0.01) : 25 * skewness * skewness);
  });
}

function countsOf({ manifest, index, own }: StoredPoints, precision: Precision): number[] {
  const [evidence, settings] = [evidenceOf(manifest, index), estimatorSettingsOf(manifest)];
  return own.map((point) => {
    for (let count = precision.min; count < precision.max; count = Math.ceil(1.5 * count)) {
      const span = { from: 0, count };
      const stopped = (columns: Columns): boolean => stoppedWith(columns, point, settings, precision);
      if (!evidence.holds(point.key, span)) return count;
      if (withColumns(evidence.sample(point.key, span), count, settings.metrics.length, stopped)) return count;
    }
    return precision.max;
  });
}

/** For each point of the study, the designs that a random search put to the scenario, in the order of the log. */
function loggedChoices(points: StoredPoints, { over }: Optimize): Choice[][] {
  const { index, own, manifest } = points;
  const names = axisNames(manifest.study);
  const placeOf = (params: Values): string => canonicalJson(names.map((name) => params[name]));
  const tracksAt = groupBy([...own.keys()], (track) => placeOf(readPoint(index, own[track]).params));
  const choices = own.map((): Choice[] => []);
  for (const [request, point] of index.points) {
    const { params } = readPoint(index, point);
    // The parameters narrow the choice, and the request settles it. A file, for one, is not among the parameters.
    const candidates = over.reduce<Choice[]>(
      (heads, { name, values }) => {
        const alike = [...values.keys()].filter((at) => sameValue(values[at], params[name]));
        return heads.flatMap((head) => (alike.length > 0 ? alike : [...values.keys()]).map((at) => [...head, at]));
      },
      [[]],
    );
    for (const track of tracksAt.get(placeOf(params)) ?? [])
      choices[track].push(...candidates.filter((choice) => points.request(track, choice) === request));
  }
  return choices;
}

/** The points in the table that the run wrote, if that is still there. */
function listedPoints(directory: string): Set<string> {
  const path = join(directory, 'summary.csv');
  return new Set(existsSync(path) ? readFileSync(path, 'utf8').match(/^p\w+/gm) : []);
}

function searchesOf(points: StoredPoints, optimize: Optimize): SearchDecision[] {
  const { manifest, index, own } = points;
  const [evidence, settings] = [evidenceOf(manifest, index), estimatorSettingsOf(manifest)];
  const { over, budget, constraints, longestRace, starts } = optimize;
  // Format 1 took every quantile from the normal law.
  const scorer = new Scorer(optimize, settings.metrics, Infinity);
  const forShares = constraints.flatMap(({ probability: p }) => (p ? Math.max(1000, Math.round(50 / (1 - p))) : []));
  const confirmation = {
    from: FIRST_CONFIRMING,
    count: Math.max(isSmooth(optimize, settings.metrics) ? 100 : 1000, ...forShares),
  };
  const logged = countOfDesigns(over) > budget ? loggedChoices(points, optimize) : undefined;
  const listed = listedPoints(points.directory);

  function measure(point: IndexedPoint, span: Span): Measurement {
    const columns = columnsOf(evidence.sample(point.key, span), settings.metrics.length, IN_MEMORY);
    return summarise({ ...point, replications: span.count }, columns, settings);
  }

  function raced(choice: Choice, point: IndexedPoint): Design<IndexedPoint> {
    let count = FIRST_LOOK;
    const next = (): number => Math.min(longestRace, 2 * count);
    while (count < longestRace && evidence.holds(point.key, { from: 0, count: next() })) count = next();
    const latest = measure(point, { from: 0, count });
    return { choice, point, first: latest, latest };
  }

  /** A directory may also hold the finalists of earlier searches. The table tells which are this one's, and else the rows do. */
  function finalistsAmong(designs: readonly Design<IndexedPoint>[]): Design<IndexedPoint>[] {
    const confirmed = designs.filter(
      ({ point: { key } }) =>
        index.sliceNumbersOf(key, confirmation).length > 0 || evidence.sample(key, confirmation).abandoned.size > 0,
    );
    const inTable = confirmed.filter(({ point }) => listed.has(point.id));
    const candidates = inTable.length > 0 ? inTable : confirmed;
    return candidates.length === 0 ? [] : finalistsOf(scorer.best(candidates), candidates, scorer);
  }

  return own.map((start, track) => {
    const found = (logged?.[track] ?? everyChoice(over)).map((choice) => ({
      choice,
      point: points.find(track, choice),
    }));
    const looked = found.flatMap(({ choice, point }) =>
      point && 'key' in point && evidence.holds(point.key, { from: 0, count: FIRST_LOOK }) ? raced(choice, point) : [],
    );
    const finalists = finalistsAmong(looked);
    const others = new Set(looked.filter((design) => !finalists.includes(design)).slice(0, budget - finalists.length));
    const designs = looked.filter((design) => others.has(design) || finalists.includes(design));
    // A refusal's record has no parameters, so a random search can claim one only if it is the study's only search.
    const refusals = logged
      ? [...(own.length === 1 ? index.refusals.values() : [])]
      : found.flatMap(({ point }): Refusal[] => (point && 'refused' in point ? [point] : []));
    const finished =
      finalists.length > 0 &&
      finalists.length === finalistsOf(finalists[0], designs, scorer).length &&
      finalists.every(({ point }) => evidence.holds(point.key, confirmation));
    const measurements = finished ? finalists.map(({ point }) => measure(point, confirmation)) : [];
    const conclusion = finished
      ? conclude(designs, finalists, measurements, { optimize, scorer, settings })
      : unconfirmed(finalists.length > 0 ? finalists : [{ choice: starts[track], point: start }]);
    return searchDecision({ ...conclusion, designs, refusals, confirmation, scorer });
  });
}

export function decisionsOfFormat1(points: StoredPoints): Decisions {
  const { optimize, replications } = points.manifest.study;
  if (optimize !== undefined) return { searches: searchesOf(points, optimize) };
  return { counts: typeof replications === 'number' ? replications : countsOf(points, replications) };
}
