/** A gate's result for people, shared by all its formats. */

import { countBy } from '../../support/collections.ts';
import { listed, shownEstimate, significant, wholeNumber } from '../../support/wording.ts';
import { CPU_TIME, type GateResult, type GateRow } from '../gate/row.ts';
import { placeIn } from '../results/match.ts';
import type { Digest } from './digest.ts';
import { numeric, text } from './digest.ts';

const OUTCOMES = { 0: 'The gate passed', 1: 'The gate failed', 3: 'The gate cannot decide' };

export function headlineOf({ status, rows }: GateResult): string {
  const counts = [...countBy(rows, ({ verdict }) => verdict)].map(
    ([verdict, count]) => `${wholeNumber(count)} ${verdict}`,
  );
  return `${OUTCOMES[status]}: ${counts.length > 0 ? listed(counts) : 'no metric has a direction to test'}.`;
}

/** A difference as a share of the baseline, in percent. Undefined from a baseline of 0. */
export function inPercent(row: GateRow, amount: number | undefined): number | undefined {
  return amount === undefined || !row.baseline ? undefined : (100 * amount) / Math.abs(row.baseline);
}

const signed = (text: string): string => (/^\d/.test(text) && /[1-9]/.test(text) ? `+${text}` : text);

export function changeOf(row: GateRow): { value: string; interval: string } {
  const relative = Boolean(row.baseline);
  const [change, low, high] = [row.difference, row.low, row.high].map(
    (amount) => (relative ? inPercent(row, amount) : amount) ?? null,
  );
  const { value, interval } = shownEstimate(change, low, high);
  const marked = (text: string): string => (text === '' ? '' : signed(text) + (relative ? '%' : ''));
  return { value: marked(value), interval: interval.split(' to ').map(marked).join(' to ') };
}

export function remarkOf({ reason, replicationsNeeded: needed }: GateRow): string {
  const advice =
    needed !== undefined &&
    `about ${wholeNumber(Math.max(needed, Number(needed.toPrecision(2))))} replications would decide`;
  return [reason, advice].filter(Boolean).join('; ');
}

const metricOf = ({ metric }: GateRow): string => (metric === CPU_TIME ? `${CPU_TIME} (ms)` : (metric ?? ''));

export const nameOf = (row: GateRow): string =>
  [metricOf(row), placeIn(row.parameters)].filter(Boolean).join(' at ') || 'the study';

const shownMean = (mean: number | undefined): string => (mean === undefined ? '' : significant(mean, 4));

/** Identical rows are only counted. */
export function gateDigest({ rows }: GateResult, most: number): Digest {
  const notable = rows.filter(({ verdict }) => verdict !== 'identical');
  const suite = rows.some(({ study }) => study !== rows[0].study);
  const words = ['verdict', ...(suite ? ['study'] : []), 'point', 'metric'].map(text);
  const numbers = ['baseline', 'candidate', 'change', '95% interval'].map(numeric);
  return {
    header: [...words, ...numbers, text('note')],
    rows: notable.slice(0, most).map((row) => {
      const { value, interval } = changeOf(row);
      const where = [...(suite ? [row.study] : []), placeIn(row.parameters), metricOf(row)];
      return [row.verdict, ...where, shownMean(row.baseline), shownMean(row.candidate), value, interval, remarkOf(row)];
    }),
    more: Math.max(0, notable.length - most),
  };
}
