/** Rounded tables for people, shared by the terminal and the report. */

import { percent, shownEstimate } from '../../support/wording.ts';
import { largestFamily, levelOfEach } from '../comparison/family.ts';
import { ratioGap } from '../comparison/ratio-gap.ts';
import type { Analysis, PointResult } from '../results/analyse.ts';
import type { Outline } from '../results/outline.ts';
import { shownCell } from '../results/point-names.ts';

export interface Digest {
  readonly header: readonly { readonly text: string; readonly numeric?: boolean }[];
  readonly rows: readonly (readonly string[])[];
  /** How many rows did not fit. */
  readonly more: number;
}

type Header = Digest['header'][number];

export const text = (heading: string): Header => ({ text: heading });
export const numeric = (heading: string): Header => ({ text: heading, numeric: true });

const everyPoint = (): boolean => true;

function byPoint(
  { outline, results }: Analysis,
  hasRow: (result: PointResult) => boolean,
  most: number,
  header: readonly Header[],
  cellsOf: (result: PointResult) => string[],
): Digest {
  const shown: PointResult[] = [];
  let count = 0;
  for (const result of results) if (hasRow(result) && count++ < most) shown.push(result);
  return {
    header: [...outline.axes.map(({ name }) => text(name)), ...header],
    rows: shown.map((result) => [...result.point.values.map(shownCell), ...cellsOf(result)]),
    more: count - shown.length,
  };
}

const intervalHeading = ({ outline }: Analysis): Header => numeric(`${percent(outline.confidence)} interval`);

export const estimateHeader = (analysis: Analysis): Header[] => [
  numeric('n'),
  numeric('mean'),
  intervalHeading(analysis),
  text('status'),
];

export function estimateCells({ estimates }: PointResult, metric: number): string[] {
  const estimate = estimates[metric];
  if (estimate === undefined) return ['', '', '', 'absent'];
  const { value, interval } = shownEstimate(estimate.mean, estimate.low, estimate.high);
  const doubted = estimate.status === 'imprecise' && estimate.doubt !== undefined;
  return [String(estimate.n), value, interval, doubted ? 'imprecise, unreliable' : estimate.status];
}

/** One metric at every point. */
export function estimatesDigest(analysis: Analysis, metric: number, most: number): Digest {
  return byPoint(analysis, everyPoint, most, estimateHeader(analysis), (result) => estimateCells(result, metric));
}

/** '95% interval', or '95% joint interval' where several contenders share a baseline. */
export const comparisonIntervalName = (outline: Outline): string =>
  `${percent(outline.confidence)} ${largestFamily(outline) > 1 ? 'joint ' : ''}interval`;

/** One metric at every point that has a baseline. */
export function comparisonsDigest(analysis: Analysis, metric: number, most: number): Digest {
  const interval = numeric(comparisonIntervalName(analysis.outline));
  const header = [
    numeric('pairs'),
    numeric('difference'),
    interval,
    numeric('ratio'),
    interval,
    text('verdict'),
    text('status'),
  ];
  const hasComparison = ({ comparisons }: PointResult): boolean => comparisons?.[metric] !== undefined;
  const level = levelOfEach(analysis.outline.confidence, largestFamily(analysis.outline));
  return byPoint(analysis, hasComparison, most, header, (result) => {
    const comparison = result.comparisons?.[metric];
    if (comparison === undefined) return [];
    const difference = shownEstimate(comparison.difference, comparison.low, comparison.high);
    const ratio = shownEstimate(comparison.ratio, comparison.ratioLow, comparison.ratioHigh);
    const { n, verdict, status } = comparison;
    const gap = ratioGap(analysis, result, metric, level);
    const ratioRange = gap ? `none: ${gap}` : ratio.interval;
    return [String(n), difference.value, difference.interval, ratio.value, ratioRange, verdict, status];
  });
}

function verdictCell({ comparisons, point }: PointResult, { outline }: Analysis, metric: number): string {
  const comparison = comparisons?.[metric];
  if (comparison === undefined) {
    return outline.compare && point.values[outline.compare.axis] === outline.compare.baseline ? 'baseline' : '';
  }
  const { verdict, status, ratio, ratioLow, ratioHigh } = comparison;
  const size = ratioLow === null || verdict === 'same' ? '' : ` ×${shownEstimate(ratio, ratioLow, ratioHigh).value}`;
  return `${verdict}${size}${status === 'unreliable' ? ' (unreliable)' : ''}`;
}

/** One table at the top then has every metric. */
export const isSinglePoint = ({ outline, results }: Analysis): boolean => results.length === 1 && !outline.optimization;

/** The study at a glance: every metric of a single point, or else one metric at every point with its verdict. */
export function headlineDigest(analysis: Analysis, most: number, headline = 0): Digest {
  const { outline, results } = analysis;
  if (results.length === 1) {
    return {
      header: [text('metric'), text('unit'), ...estimateHeader(analysis)],
      rows: outline.metrics.map(({ name, unit }, metric) => [name, unit ?? '', ...estimateCells(results[0], metric)]),
      more: 0,
    };
  }
  if (outline.compare === undefined) return estimatesDigest(analysis, headline, most);
  const header = [...estimateHeader(analysis), text(`against ${shownCell(outline.compare.baseline)}`)];
  return byPoint(analysis, everyPoint, most, header, (result) => [
    ...estimateCells(result, headline),
    verdictCell(result, analysis, headline),
  ]);
}
