/** A history as a page, with a figure for each metric of each study. */
import type { TopLevelSpec } from 'vega-lite';
import { countBy, groupBy } from '../../support/collections.ts';
import { counted, listed, printable, wholeNumber } from '../../support/wording.ts';
import { panelHeader, type Render } from '../figures/spec.ts';
import { COLOURS, STYLE } from '../figures/style.ts';
import type { StudyHistory, Trend } from '../history/history.ts';
import { placeIn } from '../results/match.ts';
import { directionOf, withUnit } from '../results/point-names.ts';
import { drawnFigure } from './figure.ts';
import { changesDigest, effectOf, runsDigest, shownOrigin } from './history-digest.ts';
import { type Html, html } from './html.ts';
import { folded, pageOf } from './shell.ts';
import { table } from './table.ts';

const MOST_PANELS = 6;
const MOST_TICKS = 10;
/** A longer list would push the figures out of sight. */
const CHANGES_UNFOLDED = 12;
const MOST_CHANGES = 300;
const [BLUE, RED] = COLOURS;

/** Each point has a panel and a scale of its own, since a change of a few percent would not show beside another point. */
function chartOf({ runs }: StudyHistory, trends: readonly Trend[]): TopLevelSpec {
  const [{ metric }] = trends;
  const shown = trends
    .toSorted((a, b) => Math.sign(b.changes.length) - Math.sign(a.changes.length))
    .slice(0, MOST_PANELS);
  const names = runs.map(({ origin }, run) => printable(`${run + 1}: ${shownOrigin(origin)}`));
  const values = shown.flatMap(({ parameters, readings, changes }) =>
    readings.map((reading) => ({
      ...reading,
      run: names[reading.run],
      panel: printable(placeIn(parameters)),
      changed: changes.some(({ run }) => run === reading.run),
      gap: reading.status === 'unstable' ? '×' : '?',
    })),
  );
  const panels = [...new Set(values.map(({ panel }) => panel))];
  const step = Math.ceil(runs.length / MOST_TICKS);
  const ticks = names.filter((_, run) => (runs.length - 1 - run) % step === 0);
  const y = (field: string): object => ({
    field,
    type: 'quantitative',
    scale: { zero: false },
    // Left to itself, the axis of a flat series has six decimals.
    axis: { title: printable(withUnit(metric)), format: ',.12~g' },
  });
  const direction = directionOf(metric);
  return {
    config: STYLE,
    padding: 10,
    title: [
      `Means with their confidence bands${direction ? `; ${direction}` : ''}.`,
      'A dashed red line marks the first run at a new level.',
      ...(values.some(({ mean }) => mean === null) ? ['× is unstable; ? is failed or not run.'] : []),
      ...(trends.length > shown.length
        ? [`Shows ${shown.length} of ${counted(trends.length, 'point')}, those that changed first.`]
        : []),
    ],
    data: { values },
    facet: {
      field: 'panel',
      type: 'nominal',
      sort: panels,
      header: { ...panelHeader(panels), labelLimit: 380 },
    },
    columns: 2,
    resolve: { scale: { y: 'independent' } },
    spec: {
      width: shown.length > 1 ? 380 : 420,
      height: 150,
      encoding: {
        x: {
          field: 'run',
          type: 'ordinal',
          scale: { type: 'point', domain: names },
          axis: { title: null, values: ticks, labelAngle: -40, labelOverlap: false },
        },
      },
      layer: [
        { mark: { type: 'area', color: BLUE, opacity: 0.18 }, encoding: { y: y('low'), y2: { field: 'high' } } },
        // A run between two gaps has no band.
        { mark: { type: 'rule', color: BLUE, opacity: 0.3 }, encoding: { y: y('low'), y2: { field: 'high' } } },
        {
          transform: [{ filter: 'datum.changed' }],
          mark: { type: 'rule', color: RED, strokeWidth: 2, strokeDash: [5, 3] },
        },
        {
          mark: { type: 'line', color: BLUE, point: runs.length <= 60 && { color: BLUE, size: 22 } },
          encoding: { y: y('mean') },
        },
        {
          transform: [{ filter: '!isValid(datum.mean)' }],
          mark: { type: 'text', y: 8, fontWeight: 'bold' },
          encoding: { text: { field: 'gap' } },
        },
      ],
    },
  } as unknown as TopLevelSpec;
}

/** '5 change points: 4 worse and 1 better'. */
function tally(histories: readonly StudyHistory[]): string {
  const effects = histories
    .flatMap(({ trends }) => trends)
    .flatMap((trend) => trend.changes.map((change) => effectOf(trend, change)));
  const counts = [...countBy(effects, String)].map(([effect, count]) => `${wholeNumber(count)} ${effect}`);
  return `${counted(effects.length, 'change point')}: ${listed(counts)}`;
}

export async function historyPage(histories: readonly StudyHistory[], render: Render): Promise<string> {
  const sections: Html[] = [];
  for (const history of histories) {
    sections.push(html`<h2>${history.study}</h2>
${folded(counted(history.runs.length, 'run'), history.runs.length, false, table(runsDigest(history), ''))}\n`);
    const drawable = history.trends.filter(({ readings }) => readings.some(({ mean }) => mean !== null));
    for (const [metric, trends] of groupBy(drawable, (trend) => trend.metric)) {
      sections.push(html`<h3>${withUnit(metric)}</h3>
${await drawnFigure(chartOf(history, trends), render, `${withUnit(metric)} in each run of ${history.study}`)}\n`);
    }
  }
  const changes = changesDigest(histories, MOST_CHANGES);
  const list = folded(
    tally(histories),
    changes.rows.length,
    changes.rows.length <= CHANGES_UNFOLDED,
    table(changes, 'The JSON format', 'change point'),
  );
  return pageOf(
    'Croupier history',
    html`<h1>History</h1>
${changes.rows.length === 0 ? html`<p>No metric has a change point.</p>` : list}
${sections}`,
  );
}
