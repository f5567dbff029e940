/** What a reader must know before trusting the numbers, in sentences. */

import { groupBy } from '../../support/collections.ts';
import { withoutLog } from '../../support/sharing.ts';
import { counted, listed, wholeNumber } from '../../support/wording.ts';
import { type Analysis, isComplete, type Mishap, type PointResult } from '../results/analyse.ts';
import { doubtReasons } from '../results/doubts.ts';
import { placeOf, replicationRange } from '../results/point-names.ts';
import { searchNotes } from '../search/best.ts';
import { designWarnings } from '../search/design-warnings.ts';

const MOST_FAILURE_MESSAGES = 5;
/** Below this many replications, the report recalls that rare events go unseen. */
const FEW_REPLICATIONS = 1000;

type EstimateTest = (estimate: PointResult['estimates'][number], metric: number) => boolean;

function where({ outline }: Analysis, results: readonly PointResult[]): string {
  if (outline.axes.length === 0) return '';
  const example = placeOf(outline, results[0].point);
  return results.length === 1 ? ` at ${example}` : ` at ${counted(results.length, 'point')}, such as ${example}`;
}

/** The labels of the metrics whose estimate passes `test` at any of these points. */
function metricsWhere({ outline }: Analysis, results: readonly PointResult[], test: EstimateTest): string {
  const passed = new Set<number>();
  for (const { estimates } of results) {
    for (const [index, estimate] of estimates.entries()) if (test(estimate, index)) passed.add(index);
  }
  const metrics = outline.metrics.filter((_, index) => passed.has(index));
  return listed(metrics.map(({ name }) => name));
}

const replayLine = (directory: string | undefined, { point }: PointResult, replication: number): string =>
  `To see it again: croupier replay ${directory ?? 'RUN_DIRECTORY'} --point ${point.id} --replication ${replication}`;

/** One sentence for all the points whose first mishap of a kind has the same message, and then `lesson`. */
function mishapNotes(
  analysis: Analysis,
  directory: string | undefined,
  kind: 'failure' | 'abandonment',
  sentence: (subject: string, place: string, first: Mishap) => string,
  lesson: string,
): string[] {
  const affected = analysis.results.filter((result) => result[kind]);
  if (affected.length === 0) return [];
  const messageOf = (result: PointResult): string => {
    const { message } = result[kind] as Mishap;
    return directory === undefined ? withoutLog(message) : message;
  };
  const groups = [...groupBy(affected, (result) => messageOf(result).split('\n', 1)[0]).values()];
  const notes = groups.slice(0, MOST_FAILURE_MESSAGES).map((results) => {
    const count = results.reduce((sum, result) => sum + (result[kind]?.count ?? 0), 0);
    const first = { ...(results[0][kind] as Mishap), message: messageOf(results[0]) };
    const text = sentence(counted(count, 'replication'), where(analysis, results), first);
    return `${text}\n${replayLine(directory, results[0], first.replication)}`.replaceAll('\n', '\n  ');
  });
  if (groups.length > MOST_FAILURE_MESSAGES) notes.push('More points failed in other ways.');
  return [...notes, lesson];
}

function failureNotes(analysis: Analysis, directory: string | undefined): string[] {
  return [
    ...mishapNotes(
      analysis,
      directory,
      'failure',
      (subject, place, first) =>
        `${subject} failed${place}. The first is number ${first.replication}: ${first.message}`,
      'A point with a failure gets no mean, since the survivors are a biased sample. The replications table has every error.',
    ),
    ...mishapNotes(
      analysis,
      directory,
      'abandonment',
      (subject, place, first) =>
        `${subject} gave no result${place}. The first is number ${first.replication}, which ${first.message}.`,
      'Such a point stays partial and gets no mean, since the replications that ended are a biased sample. Give it more time or memory, or mend the model, and run the study again.',
    ),
  ];
}

function mismatchNotes(analysis: Analysis, directory: string | undefined): string[] {
  const { mismatch } = analysis.outline;
  if (mismatch === undefined) return [];
  const { point, replication, reason } = mismatch;
  if (point === undefined) {
    return [
      `The scenario is non-deterministic: at a point or seed that is not shown here, replication ${replication} ${reason} This holds until the code changes, or in another run directory.`,
    ];
  }
  const result = analysis.results[point];
  return [
    `The scenario is non-deterministic: replication ${replication}${where(analysis, [result])} ${reason}\n  ${replayLine(directory, result, replication)}`,
  ];
}

function otherMetricsNote({ outline, results }: Analysis, shown: readonly number[]): string[] {
  const isMarked = (metric: number): boolean =>
    results.some(({ estimates }) => ['unreliable', 'imprecise'].includes(estimates[metric]?.status ?? ''));
  const count = [...outline.metrics.keys()].filter((metric) => !shown.includes(metric) && isMarked(metric)).length;
  return count === 0 ? [] : [`The report has cautions on ${counted(count, 'other metric')}.`];
}

function statusNotes(analysis: Analysis, shown?: readonly number[]): string[] {
  const isShown = (metric: number): boolean => shown?.includes(metric) ?? true;
  const notes: string[] = [];
  const add = (
    results: readonly PointResult[],
    test: EstimateTest,
    sentence: (place: string, metrics: string, example: string | undefined, first: PointResult) => string,
  ): void => {
    const affected = results.filter(({ estimates }) => estimates.some(test));
    if (affected.length === 0) return;
    const metrics = metricsWhere(analysis, affected, test);
    const first = affected.slice(0, 1);
    const ofFirst = metricsWhere(analysis, first, test);
    // Where the points differ in which metrics are affected, an example must name its own.
    const example =
      ofFirst === metrics
        ? undefined
        : ` at ${counted(affected.length, 'point')}, for some of ${metrics} (such as ${ofFirst}${where(analysis, first)})`;
    notes.push(sentence(where(analysis, affected), metrics, example, first[0]));
  };
  add(
    analysis.results.filter(({ failure }) => !failure),
    (estimate) => estimate?.status === 'failed',
    (place, metrics) =>
      `Only some replications gave ${metrics}${place}. An optional metric must come from all of a point's replications or from none.`,
  );
  add(
    analysis.results.filter(({ abandonment }) => !abandonment),
    (estimate) => estimate?.status === 'partial',
    (place) => `The study is not finished${place}. Run it again to compute what is missing.`,
  );
  add(
    analysis.results,
    (estimate) => estimate?.status === 'unstable',
    (place, metrics) => `Unstable${place}. With no steady state, there is no mean for ${metrics}.`,
  );
  add(
    analysis.results,
    (estimate, metric) => isShown(metric) && estimate?.status === 'imprecise',
    (place, metrics, example) =>
      `Imprecise${example ?? `${place}, for ${metrics}`}: the limit of ${counted(analysis.outline.precision?.max ?? 0, 'replication')} came before the precision. Raise max, or for a mean near 0 give absolute.`,
  );
  for (const [doubt, reason] of doubtReasons(shown !== undefined)) {
    add(
      analysis.results,
      (estimate, metric) =>
        isShown(metric) &&
        (estimate?.status === 'unreliable' || estimate?.status === 'imprecise') &&
        estimate.doubt === doubt,
      (place, metrics, example, first) =>
        `Unreliable${example ?? `${place}, for ${metrics}`}: ${reason(analysis, first)}`,
    );
  }
  return notes;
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

function idleAxisNotes(analysis: Analysis): string[] {
  if (analysis.outline.optimization || !isComplete(analysis)) return [];
  const unmet = analysis.results.some(({ estimates }) => estimates.some((each) => each?.doubt === 'disturbance'));
  const caveat = unmet ? ' They may still differ in a rare event that the study has not met.' : '';
  return analysis.outline.axes
    .filter((_, axis) => isIdle(analysis.results, axis))
    .map(({ name }) => `${name} changed no result: all its values gave the same replications.${caveat}`);
}

function unpairedNotes(analysis: Analysis): string[] {
  const { compare } = analysis.outline;
  const unpaired = analysis.results.filter(
    ({ point }) => compare && point.baseline === undefined && point.values[compare.axis] !== compare.baseline,
  );
  return unpaired.length === 0
    ? []
    : [`No comparison${where(analysis, unpaired)}: no point has the baseline with the same other values.`];
}

function nominalNotes(analysis: Analysis): string[] {
  if (analysis.outline.robustness === undefined) return [];
  const adrift = analysis.results.filter(({ point }) => point.nominal === undefined);
  const unstable = analysis.results.filter(
    ({ point, stability }, at) => point.nominal === at && stability === 'unstable',
  );
  return [
    adrift.length > 0 &&
      `No robustness${where(analysis, adrift)}: no point has the nominal value with the same other values.`,
    unstable.length > 0 &&
      `The nominal point is unstable${where(analysis, unstable)}, so there is no steady state to measure a change from.`,
  ].filter((note) => note !== false);
}

/** A change can be unreliable although both of its means are sound, and then no note on the estimates explains it. */
function changeNotes(analysis: Analysis, shown?: readonly number[]): string[] {
  const { outline, results, changesAt } = analysis;
  if (outline.robustness === undefined) return [];
  const doubted = results.flatMap((result, at) => {
    const { nominal } = result.point;
    if (nominal === undefined) return [];
    const metric = changesAt(at).findIndex(
      (row, index) =>
        (shown?.includes(index) ?? true) &&
        row?.status === 'unreliable' &&
        row.low !== row.high &&
        [result, results[nominal]].every(({ estimates }) => estimates[index]?.status === 'ok'),
    );
    return metric < 0 ? [] : [{ result, metric }];
  });
  if (doubted.length === 0) return [];
  const place = where(
    analysis,
    doubted.map(({ result }) => result),
  );
  return [
    `Unreliable change from the nominal point${place}, for ${outline.metrics[doubted[0].metric].name}: the pairs are too skewed for so few replications, or all differ alike. Ask for more replications.`,
  ];
}

/**
 * The rule of three: an event of chance 3 / n is missed by n replications 5% of the time. That understates what an
 * `averaged` metric has seen, since each of its replications holds many events.
 */
export function rareEventNote({ outline }: Analysis): string[] {
  const [n, most] = replicationRange(outline);
  const exposed = outline.metrics.filter(({ kind }) => kind !== 'averaged' && kind !== 'constant');
  if (n >= FEW_REPLICATIONS || exposed.length === 0) return [];
  const someAveraged = outline.metrics.some(({ kind }) => kind === 'averaged');
  const scope = someAveraged ? ` in ${listed(exposed.map(({ name }) => name))}` : '';
  const rarity = n < 6 ? 'even a common event' : `an event rarer than about 1 replication in ${wholeNumber(n / 3)}`;
  return [
    `With ${counted(n, 'replication')}${n < most ? ', the fewest at any point' : ''}, ${rarity} may not have been seen at all${scope}. No interval allows for that.`,
  ];
}

/**
 * `directory` is the run's, as a shell must be given it. Without it, the notes are for a page, and quote no program's
 * log. A note may have several lines. Given the metrics that are `shown`, doubts about those are brief, and the
 * other metrics in doubt are only counted.
 */
export function notesOf(analysis: Analysis, directory?: string, shown?: readonly number[]): string[] {
  return [
    ...mismatchNotes(analysis, directory),
    ...failureNotes(analysis, directory),
    ...statusNotes(analysis, shown),
    ...unpairedNotes(analysis),
    ...nominalNotes(analysis),
    ...changeNotes(analysis, shown),
    ...idleAxisNotes(analysis),
    ...searchNotes(analysis),
    ...designWarnings(analysis.outline).ofChosen,
    ...(shown ? otherMetricsNote(analysis, shown) : []),
  ];
}
