/** A run's rounded tables, which the terminal and the page share. Each takes a `limit` on its rows. */

import { counted, listed, percent, shownEstimate, wholeNumber } from '../../support/wording.ts';
import { contenderName, shownCell } from '../point-names.ts';
import type { Analysis } from '../results/analyse.ts';
import { type RatioGap, ratioGap } from '../results/comparison.ts';
import { type Cloud, type Influence, influenceOf, MIN_POINTS } from '../results/influence.ts';
import type { PointResult } from '../results/result-store.ts';
import { byRobustness, type Curve, rankedCurves } from '../results/robustness-curves.ts';
import type { Contest } from '../results/standings.ts';
import { largestFamily, type MetricInfo, type StudyDescription } from '../results/study-description.ts';
import type { Estimate } from '../results/summary.ts';
import { levelOfEach } from '../statistics/critical-values.ts';
import { type Column, type DisplayTable, numberColumn, textColumn } from './model.ts';

const everyPoint = (): boolean => true;

function byPoint(
  { study, results }: Analysis,
  hasRow: (result: PointResult) => boolean,
  limit: number,
  header: readonly Column[],
  cellsOf: (result: PointResult) => string[],
): DisplayTable {
  const shown: PointResult[] = [];
  let count = 0;
  for (const result of results) if (hasRow(result) && count++ < limit) shown.push(result);
  return {
    header: [...study.axes.map(({ name }) => textColumn(name)), ...header],
    rows: shown.map((result) => [...result.point.values.map(shownCell), ...cellsOf(result)]),
    more: count - shown.length,
  };
}

const intervalHeading = ({ study }: Analysis): Column => numberColumn(`${percent(study.confidence)} interval`);

export const estimateHeader = (analysis: Analysis): Column[] => [
  numberColumn('n'),
  numberColumn('mean'),
  intervalHeading(analysis),
  textColumn('status'),
];

export function estimateCells({ estimates }: PointResult, metric: number): string[] {
  const estimate = estimates[metric];
  if (estimate === undefined) return ['', '', '', 'absent'];
  const { value, interval } = shownEstimate(estimate.mean, estimate.low, estimate.high);
  const doubted = estimate.status === 'imprecise' && estimate.doubt !== undefined;
  return [String(estimate.n), value, interval, doubted ? 'imprecise, unreliable' : estimate.status];
}

/** One metric at every point. */
export function estimatesDisplay(analysis: Analysis, metric: number, limit: number): DisplayTable {
  return byPoint(analysis, everyPoint, limit, estimateHeader(analysis), (result) => estimateCells(result, metric));
}

/** '95% interval', or '95% joint interval' where several contenders share a baseline. */
export const comparisonIntervalName = (study: StudyDescription): string =>
  `${percent(study.confidence)} ${largestFamily(study) > 1 ? 'joint ' : ''}interval`;

const RATIO_GAPS: Record<RatioGap, string> = {
  'zero-baseline': 'baseline is 0',
  'baseline-near-zero': 'baseline may be 0',
  'no-spread': 'no spread',
  skew: 'too skewed',
};

/** One metric at every point that has a baseline. */
export function comparisonsDisplay(analysis: Analysis, metric: number, limit: number): DisplayTable {
  const interval = numberColumn(comparisonIntervalName(analysis.study));
  const header = [
    numberColumn('pairs'),
    numberColumn('difference'),
    interval,
    numberColumn('ratio'),
    interval,
    textColumn('verdict'),
    textColumn('status'),
  ];
  const hasComparison = ({ comparisons }: PointResult): boolean => comparisons?.[metric] !== undefined;
  const level = levelOfEach(analysis.study.confidence, largestFamily(analysis.study));
  return byPoint(analysis, hasComparison, limit, header, (result) => {
    const comparison = result.comparisons?.[metric];
    if (comparison === undefined) return [];
    const difference = shownEstimate(comparison.difference, comparison.low, comparison.high);
    const ratio = shownEstimate(comparison.ratio, comparison.ratioLow, comparison.ratioHigh);
    const { n, verdict, status } = comparison;
    const [own, baseline] = [result, analysis.results[result.point.baseline as number]].map(
      ({ estimates }) => estimates[metric] as Estimate,
    );
    const gap = ratioGap(comparison, own, baseline, level);
    const ratioRange = gap ? `none: ${RATIO_GAPS[gap]}` : ratio.interval;
    return [String(n), difference.value, difference.interval, ratio.value, ratioRange, verdict, status];
  });
}

function verdictCell({ comparisons, point }: PointResult, { study }: Analysis, metric: number): string {
  const comparison = comparisons?.[metric];
  if (comparison === undefined) {
    return study.compare && point.values[study.compare.axis] === study.compare.baseline ? 'baseline' : '';
  }
  const { verdict, status, ratio, ratioLow, ratioHigh } = comparison;
  const size = ratioLow === null || verdict === 'same' ? '' : ` ×${shownEstimate(ratio, ratioLow, ratioHigh).value}`;
  return `${verdict}${size}${status === 'unreliable' ? ' (unreliable)' : ''}`;
}

/** The study at a glance: every metric of a single point, or else one metric at every point with its verdict. */
export function headlineDisplay(analysis: Analysis, limit: number, headline = 0): DisplayTable {
  const { study, results } = analysis;
  if (results.length === 1) {
    return {
      header: [textColumn('metric'), textColumn('unit'), ...estimateHeader(analysis)],
      rows: study.metrics.map(({ name, unit }, metric) => [name, unit ?? '', ...estimateCells(results[0], metric)]),
      more: 0,
    };
  }
  if (study.compare === undefined) return estimatesDisplay(analysis, headline, limit);
  const header = [...estimateHeader(analysis), textColumn(`against ${shownCell(study.compare.baseline)}`)];
  return byPoint(analysis, everyPoint, limit, header, (result) => [
    ...estimateCells(result, headline),
    verdictCell(result, analysis, headline),
  ]);
}

/** A row for each set of compared points that has a standing in this metric. */
export function leadersDisplay({ study }: Analysis, contests: readonly Contest[], metric: number): DisplayTable {
  const { points, axes, compare } = study;
  const by = compare?.axis ?? 0;
  const others = [...axes.keys()].filter((axis) => axis !== by);
  const own = others.filter((axis) =>
    contests.some(({ members }) => members.some((at) => points[at].values[axis] !== points[members[0]].values[axis])),
  );
  const shared = others.filter((axis) => !own.includes(axis));
  const nameOf = (index: number): string => contenderName(study, points[index], by, own);
  const rows = contests.flatMap(({ members, byMetric }) => {
    const standing = byMetric[metric];
    if (standing === undefined) return [];
    const { leader, level, status } = standing;
    const place = shared.map((axis) => shownCell(points[members[0]].values[axis]));
    if (leader === undefined) return [[...place, 'none has a mean', '', status]];
    return [[...place, nameOf(leader), listed(level.map(nameOf), 10) || '–', status]];
  });
  const header = [...shared.map((axis) => axes[axis].name), 'best', 'cannot be told from it', 'status'];
  return { header: header.map(textColumn), rows, more: 0 };
}

function worstCells({ worst, unstableAt }: Curve, metric: MetricInfo): string[] {
  if (metric.steadyState && unstableAt.length > 0) return ['unstable', '', ''];
  if (worst?.row === undefined) return ['', '', ''];
  const [change, low, high] = [worst.row.change, worst.row.low, worst.row.high].map((share) => share && 100 * share);
  const { value, interval } = shownEstimate(change, low, high);
  const range = low !== null && low === high ? 'no spread' : interval && `${interval}%`;
  return [`${(change ?? 0) > 0 ? '+' : ''}${value}%`, range, String(worst.at)];
}

export const robustnessTitle = ({ axes, robustness }: StudyDescription): string =>
  robustness ? `Robustness along ${axes[robustness.axis].name}, from ${robustness.nominal}` : '';

/** The curves of one metric, the most robust first. */
export function robustnessDisplay(analysis: Analysis, metric: number, limit: number): DisplayTable {
  const { axes, points, metrics, robustness, confidence } = analysis.study;
  const others = [...axes.keys()].filter((axis) => axis !== robustness?.axis);
  const { rankings, curves } = rankedCurves(analysis, metric, limit);
  const doubted = rankings.some((ranking) => ranking.some(({ elsewhere }) => elsewhere));
  const rows = rankings.flatMap((ranking) =>
    ranking.slice(0, limit).map((curve) => {
      const { within, beyondAt, unstableAt, rankKey, nominal, status, elsewhere } = curve;
      return [
        rankKey ? String(1 + ranking.findIndex((other) => byRobustness(other, curve) === 0)) : '',
        ...others.map((axis) => shownCell(points[nominal].values[axis])),
        within === undefined ? 'nowhere' : within[0] === within[1] ? `only ${within[0]}` : within.join(' to '),
        listed(beyondAt.map(String)),
        listed(unstableAt.map(String)),
        ...worstCells(curve, metrics[metric]),
        status,
        ...(doubted ? [elsewhere ? `${elsewhere.status} at ${listed(elsewhere.at.map(String), 3)}` : ''] : []),
      ];
    }),
  );
  return {
    header: [
      numberColumn('rank'),
      ...others.map((axis) => textColumn(axes[axis].name)),
      textColumn(`within ${percent(robustness?.tolerance ?? 0)}`),
      textColumn('beyond it at'),
      textColumn('unstable at'),
      numberColumn('worst change'),
      numberColumn(`${percent(confidence)} interval`),
      textColumn('at'),
      textColumn('status'),
      ...(doubted ? [textColumn('other values')] : []),
    ],
    rows: rows.slice(0, limit),
    more: curves - Math.min(rows.length, limit),
  };
}

/** From this share of the variance on, the replications' noise may be all that the ranking describes. */
const MUCH_NOISE = 0.25;

const rounded = (share: number): string => `${wholeNumber(100 * share)}%`;

/** What a ranking rests on, or why there is none. */
function account({ indexes }: Cloud, { used, ranking, noise }: Influence): string {
  if (used < MIN_POINTS) return `No ranking: it takes ${MIN_POINTS} points with a mean, and there are ${used}.`;
  if (ranking.length === 0) return 'No ranking: every point has the same mean.';
  const explained = ranking.reduce((sum, { share }) => sum + share, 0);
  return [
    `From ${counted(used, 'point')}. The shares add up to ${rounded(explained)}.`,
    ranking.some(({ evidence }) => evidence === 'entangled') &&
      'An entangled share may belong to another parameter, which these points tie it to. Sample more points.',
    used < indexes.length &&
      `Left out for having no mean: ${wholeNumber(indexes.length - used)}. The ranking describes the rest, and not what made those unstable or fail.`,
    noise === null
      ? 'Single replications do not show how much of the variance is their noise.'
      : noise >= MUCH_NOISE &&
        `The points' own squared standard error is ${rounded(noise)} of the variance between them, so this may rank noise. Ask for more replications.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** The sampled parameters, ranked by their influence on a metric. `account` says what the ranking rests on. */
export function influenceDisplay(
  analysis: Analysis,
  cloud: Cloud,
  metric: number,
): DisplayTable & { readonly account: string } {
  const influence = influenceOf(analysis, cloud, metric);
  const header = [
    numberColumn('rank'),
    textColumn('parameter'),
    numberColumn('share of variance'),
    numberColumn('standard error'),
    numberColumn('noise floor'),
    textColumn('effect'),
  ];
  const rows = influence.ranking.map(({ axis, share, standardError, noiseFloor, evidence }, place) => [
    String(place + 1),
    analysis.study.axes[axis].name,
    ...[share, standardError, noiseFloor].map((part) => `${(100 * part).toFixed(1)}%`),
    evidence,
  ]);
  return { header, rows, more: 0, account: account(cloud, influence) };
}

/** How many copies of a sampled design, such as one for each policy, get a ranking. */
export const MAX_CLOUDS = 12;

export const unrankedSentence = (clouds: readonly Cloud[]): string =>
  `Not ranked: ${counted(clouds.length - MAX_CLOUDS, 'more combination')} of the other parameters.`;
