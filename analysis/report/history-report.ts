/** A history as a summary for the terminal, as a page with a figure for each metric of each study, and as JSON. */
import type { TopLevelSpec } from 'vega-lite';
import { countBy, groupBy } from '../../support/collections.ts';
import { counted, listed, printable, significant, wholeNumber } from '../../support/wording.ts';
import { panelHeader } from '../figures/spec.ts';
import { COLOURS, STYLE } from '../figures/style.ts';
import { type Origin, placeIn } from '../gate/compared-run.ts';
import type { ChangePoint } from '../history/change-points.ts';
import type { StudyHistory, Trend } from '../history/history.ts';
import { directionOf, sharedSettings, withUnit } from '../point-names.ts';
import { verdictOfMove } from '../results/comparison.ts';
import {
  blocks,
  type Content,
  type DisplayTable,
  figure,
  fold,
  numberColumn,
  pageTable,
  paragraph,
  type Report,
  section,
  table,
  textColumn,
} from './model.ts';

const MAX_ROWS = { text: 50, page: 300 };
/** A longer list of changes starts folded, since it would push the figures out of sight. */
const MAX_OPEN_CHANGES = 12;
const MAX_PANELS = 6;
const MAX_TICKS = 10;
const [BLUE, RED] = COLOURS;

const shownOrigin = ({ at, label, commit }: Origin): string =>
  [at.slice(0, 10), label, commit?.replace(/^(\w{7})\w*/, '$1')].filter(Boolean).join(' ');

const effectOf = ({ metric }: Trend, { before, after }: ChangePoint): string =>
  verdictOfMove(after > before ? 'higher' : 'lower', metric);

/** The latest first. Runs are numbered from 1 within their study. */
function changesDisplay(histories: readonly StudyHistory[], limit: number): DisplayTable {
  const changes = histories
    .flatMap(({ study, runs, trends }) =>
      trends.flatMap((trend) => trend.changes.map((change) => ({ study, runs, trend, change }))),
    )
    .sort((a, b) => Date.parse(b.runs[b.change.run].origin.at) - Date.parse(a.runs[a.change.run].origin.at));
  return {
    header: [
      ...['study', 'at run', 'point', 'metric', 'effect'].map(textColumn),
      ...['before', 'after', 'change', 'since run'].map(numberColumn),
    ],
    rows: changes.slice(0, limit).map(({ study, runs, trend, change }) => {
      const { run, since, before, after } = change;
      const share =
        before === 0
          ? ''
          : `${after > before ? '+' : ''}${significant((100 * (after - before)) / Math.abs(before), 3)}%`;
      const where = [
        study,
        `${run + 1}: ${shownOrigin(runs[run].origin)}`,
        placeIn(trend.parameters),
        trend.metric.name,
      ];
      return [
        ...where,
        effectOf(trend, change),
        significant(before, 4),
        significant(after, 4),
        share,
        String(since + 1),
      ];
    }),
    more: Math.max(0, changes.length - limit),
  };
}

function runsDisplay({ runs }: StudyHistory): DisplayTable {
  return {
    header: [numberColumn('run'), ...['date (UTC)', 'label', 'commit', 'folder'].map(textColumn)],
    rows: runs.map(({ origin: { at, label = '', commit = '' }, directory }, run) => [
      String(run + 1),
      at.slice(0, 16).replace('T', ' '),
      label,
      commit,
      directory,
    ]),
    more: 0,
  };
}

/** Each point has a panel and a scale of its own, since a change of a few percent would not show beside another point. */
function trendChart({ runs }: StudyHistory, trends: readonly Trend[]): TopLevelSpec {
  const [{ metric }] = trends;
  const shown = trends
    .toSorted((a, b) => Math.sign(b.changes.length) - Math.sign(a.changes.length))
    .slice(0, MAX_PANELS);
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
  const step = Math.ceil(runs.length / MAX_TICKS);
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

function studySection(history: StudyHistory): Content {
  const { study, runs, trends } = history;
  const drawable = trends.filter(({ readings }) => readings.some(({ mean }) => mean !== null));
  const metrics = [...groupBy(drawable, (trend) => trend.metric)].map(([metric, own]) => {
    const about = { kind: 'trend', metric: metric.name, description: `${withUnit(metric)} in each run of ${study}` };
    return section(
      withUnit(metric),
      figure(about, () => trendChart(history, own)),
    );
  });
  return section(study, [fold(counted(runs.length, 'run'), runs.length, false, table(runsDisplay(history))), metrics]);
}

const historyReport = (...content: Content[]): Report => ({
  kind: 'history',
  title: 'History',
  notes: [],
  blocks: blocks(content),
});

export function historySummary(histories: readonly StudyHistory[]): Report {
  const changes = changesDisplay(histories, MAX_ROWS.text);
  const count = changes.rows.length + changes.more;
  const runs = listed(histories.map(({ study, runs }) => `${counted(runs.length, 'run')} of ${study}`));
  if (count === 0) return historyReport(paragraph(`No change point in ${runs}.`));
  return historyReport(table(changes), paragraph(`${counted(count, 'change point')} in ${runs}.`));
}

export function historyPage(histories: readonly StudyHistory[]): Report {
  const changes = changesDisplay(histories, MAX_ROWS.page);
  const { length } = changes.rows;
  const list = pageTable(changes, 'change point', 'The JSON format');
  return historyReport(
    length === 0
      ? paragraph('No metric has a change point.')
      : fold(tally(histories), length, length <= MAX_OPEN_CHANGES, list),
    histories.map(studySection),
  );
}

export function historyJson(histories: readonly StudyHistory[]): string {
  const studies = histories.map(({ study, runs, trends }) => ({
    study,
    runs: runs.map(({ directory, origin: { at, label = null, commit = null } }) => ({ directory, at, label, commit })),
    trends: trends.map((trend) => ({
      ...trend,
      metric: trend.metric.name,
      parameters: sharedSettings(trend.parameters),
      changes: trend.changes.map((change) => ({ ...change, effect: effectOf(trend, change) })),
    })),
  }));
  return JSON.stringify(studies, null, 2);
}
