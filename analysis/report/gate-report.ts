/** A gate's result as a page that plots the changes with their intervals. */
import type { TopLevelSpec } from 'vega-lite';
import { printable } from '../../support/wording.ts';
import type { Render } from '../figures/spec.ts';
import { COLOURS, SHAPES, STYLE } from '../figures/style.ts';
import type { GateResult, GateRow } from '../gate/row.ts';
import { drawnFigure } from './figure.ts';
import { gateDigest, headlineOf, inPercent, nameOf } from './gate-digest.ts';
import { html } from './html.ts';
import { notesList, pageOf } from './shell.ts';
import { table } from './table.ts';

const MOST_DRAWN = 60;
const MOST_ROWS = 1000;
const [BLUE, RED, GREEN, , ORANGE] = COLOURS;
const PALETTE = { regressed: RED, inconclusive: ORANGE, improved: GREEN, unchanged: BLUE };

function chartOf(rows: readonly GateRow[], omitted: boolean): TopLevelSpec {
  const suite = rows.some(({ study }) => study !== rows[0].study);
  const values = rows.map((row) => ({
    name: printable(`${suite ? `${row.study}: ` : ''}${nameOf(row)}`),
    verdict: row.verdict,
    change: inPercent(row, row.difference),
    low: inPercent(row, row.low),
    high: inPercent(row, row.high),
    above: inPercent(row, row.threshold),
    below: inPercent(row, -(row.threshold as number)),
  }));
  const x = (field: string): object => ({
    field,
    type: 'quantitative',
    axis: { title: 'Change from the baseline (%)', orient: 'top', grid: true },
  });
  const byVerdict = (range: string[]): object => ({
    field: 'verdict',
    type: 'nominal',
    scale: { domain: Object.keys(PALETTE), range },
    legend: { title: null, orient: 'top' },
  });
  const color = byVerdict(Object.values(PALETTE));
  return {
    config: STYLE,
    padding: 10,
    width: 320,
    height: { step: 20 },
    title: [
      'Changes with 95% intervals. Grey: within the threshold.',
      ...(omitted ? [`Shows the ${MOST_DRAWN} gravest and largest.`] : []),
    ],
    data: { values },
    encoding: {
      y: { field: 'name', type: 'nominal', sort: null, axis: { title: null, labelLimit: 520, labelOverlap: false } },
    },
    layer: [
      { mark: { type: 'bar', color: '#e4e4e4', height: 20 }, encoding: { x: x('below'), x2: { field: 'above' } } },
      { mark: { type: 'rule', strokeWidth: 2 }, encoding: { x: x('low'), x2: { field: 'high' }, color } },
      {
        mark: { type: 'point', filled: true, size: 50, opacity: 1 },
        encoding: { x: x('change'), color, shape: byVerdict(SHAPES) },
      },
    ],
  } as unknown as TopLevelSpec;
}

export async function gatePage(result: GateResult, subtitle: string, render: Render): Promise<string> {
  const rank = (row: GateRow): number => Object.keys(PALETTE).indexOf(row.verdict);
  const size = (row: GateRow): number => Math.abs(inPercent(row, row.difference) as number);
  const drawable = result.rows
    .filter((row) => inPercent(row, row.difference) !== undefined)
    .sort((a, b) => rank(a) - rank(b) || size(b) - size(a));
  const chart = drawable.length > 0 && chartOf(drawable.slice(0, MOST_DRAWN), drawable.length > MOST_DRAWN);
  const picture = chart && (await drawnFigure(chart, render, 'The changes of the table below, with their intervals'));
  const digest = gateDigest(result, MOST_ROWS);
  return pageOf(
    'Croupier comparison',
    html`<h1>Comparison</h1>
<p class="quiet">${subtitle}</p>
<p${result.status !== 0 && html` class="alert"`}>${headlineOf(result)}</p>
${notesList(result.notes)}
${picture}
${digest.rows.length > 0 && table(digest, 'The JSON format', 'row')}
<h2>Method</h2>
<p>A metric has regressed or improved if it has moved by more than the threshold, and its interval still leaves out 0 when it is
widened for the number of tests. It is unchanged if its 95% interval reaches no farther than the threshold in the worse direction.
Runs with the same seed are paired by replication, and others are compared by Welch's test.</p>`,
  );
}
