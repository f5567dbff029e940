/** What a reader must know before trusting the numbers, in sentences. */
import { type Analysis, isComplete, type PointResult } from './analyse.ts';
import { groupBy } from './group.ts';
import type { Doubt } from './summary.ts';
import { counted, listed, placeOf, wholeNumber } from './wording.ts';

const MOST_FAILURE_MESSAGES = 5;
/** Below this many replications, the report recalls that rare events go unseen. */
const FEW_REPLICATIONS = 1000;

const DOUBTS: Record<Doubt, string> = {
  single: 'one replication gives no interval. Ask for more replications.',
  skew: 'the values are too skewed for so few replications (n < 25 × skewness²). Ask for more replications.',
  'no-spread':
    'every replication gave the same value, so the interval has no width. That is exact if the model fixes the value, and otherwise a rare event was missed.',
  drift: 'a growing backlog can be neither shown nor ruled out. Ask for more or longer replications.',
  overflow: 'the values are too large to square. Report the metric in a larger unit.',
};

function where({ outline }: Analysis, results: readonly PointResult[]): string {
  if (outline.axes.length === 0) return '';
  const example = placeOf(outline, results[0].point);
  return results.length === 1 ? ` at ${example}` : ` at ${counted(results.length, 'point')}, such as ${example}`;
}

/** The labels of the metrics whose estimate passes `test` at any of these points. */
function metricsWhere(
  { outline }: Analysis,
  results: readonly PointResult[],
  test: (estimate: PointResult['estimates'][number]) => boolean,
): string {
  const metrics = outline.metrics.filter((_, index) => results.some(({ estimates }) => test(estimates[index])));
  return listed(metrics.map(({ name }) => name));
}

function failureNotes(analysis: Analysis): string[] {
  const failing = analysis.results.filter(({ failure }) => failure);
  const groups = [...groupBy(failing, ({ failure }) => failure?.message)];
  const notes = groups.slice(0, MOST_FAILURE_MESSAGES).map(([message, results]) => {
    const count = results.reduce((sum, { failure }) => sum + (failure?.count ?? 0), 0);
    const first = results[0].failure?.replication;
    return `${counted(count, 'replication')} failed${where(analysis, results)}. The first is number ${first}: ${message}`;
  });
  if (groups.length > MOST_FAILURE_MESSAGES) notes.push('More points failed in other ways.');
  if (failing.length > 0) {
    notes.push(
      'A point with a failure gets no mean, since the survivors are a biased sample. The replications table has every error.',
    );
  }
  return notes;
}

function statusNotes(analysis: Analysis): string[] {
  const notes: string[] = [];
  const add = (
    results: readonly PointResult[],
    test: (estimate: PointResult['estimates'][number]) => boolean,
    sentence: (place: string, metrics: string, example?: string) => string,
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
    notes.push(sentence(where(analysis, affected), metrics, example));
  };
  add(
    analysis.results.filter(({ failure }) => !failure),
    (estimate) => estimate?.status === 'failed',
    (place, metrics) =>
      `Only some replications gave ${metrics}${place}. An optional metric must come from all of a point's replications or from none.`,
  );
  add(
    analysis.results,
    (estimate) => estimate?.status === 'partial',
    (place) => `The study is not finished${place}. Run it again to compute what is missing.`,
  );
  add(
    analysis.results,
    (estimate) => estimate?.status === 'unstable',
    (place, metrics) => `Unstable${place}. With no steady state, there is no mean for ${metrics}.`,
  );
  for (const [doubt, reason] of Object.entries(DOUBTS)) {
    add(
      analysis.results,
      (estimate) => estimate?.status === 'unreliable' && estimate.doubt === doubt,
      (place, metrics, example) => `Unreliable${example ?? `${place}, for ${metrics}`}: ${reason}`,
    );
  }
  return notes;
}

/** An axis changed no result if, whatever the other axes hold, all its values gave the very same replications. */
function idleAxisNotes(analysis: Analysis): string[] {
  if (!isComplete(analysis)) return [];
  const { outline, results } = analysis;
  const allAlike = (group: readonly PointResult[]): boolean =>
    group.every(({ fingerprint }) => fingerprint === group[0].fingerprint);
  return outline.axes.flatMap(({ name }, axis) => {
    const others = ({ point }: PointResult): string => JSON.stringify(point.values.toSpliced(axis, 1));
    const groups = [...groupBy(results, others).values()].filter((group) => group.length > 1);
    const idle = groups.length > 0 ? groups.every(allAlike) : allAlike(results);
    return idle ? [`${name} changed no result: all its values gave the same replications.`] : [];
  });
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

/** The rule of three: an event of chance 3 / n is missed by n replications 5% of the time. */
export function rareEventNote({ outline }: Analysis): string[] {
  const n = outline.points.reduce((least, point) => Math.min(least, point.replications), Infinity);
  if (n >= FEW_REPLICATIONS) return [];
  const rarity = n < 6 ? 'even a common event' : `an event rarer than about 1 replication in ${wholeNumber(n / 3)}`;
  return [`With ${counted(n, 'replication')}, ${rarity} may not have been seen at all. No interval allows for that.`];
}

export function notesOf(analysis: Analysis): string[] {
  return [...failureNotes(analysis), ...statusNotes(analysis), ...unpairedNotes(analysis), ...idleAxisNotes(analysis)];
}
