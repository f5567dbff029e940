/** A history as a summary for the terminal, as a page with a figure for each metric of each study, and as JSON. */
import type { TopLevelSpec } from 'vega-lite';
import { groupBy } from '../../support/collections.ts';
import { counted, listed, printable, significant } from '../../support/wording.ts';
import { gapLayer, inPanels, layerWhere, type Spec, wholeChart } from '../figures/spec.ts';
import { COLOURS } from '../figures/style.ts';
import { type Origin, placeIn } from '../gate/compared-run.ts';
import type { ChangePoint } from '../history/change-points.ts';
import type { StudyHistory, Trend } from '../history/history.ts';
import { directionOf, sharedSettings, withUnit } from '../point-names.ts';
import { verdictOfMove } from '../results/comparison.ts';
import { tallied } from './gate-report.ts';
import {
  blocks,
  type Content,
  type DisplayTable,
  displayTable,
  figure,
  fold,
  numberColumn,
  pageTable,
  paragraph,
  type Report,
  section,
  table,
} from './model.ts';

const MAX_ROWS = { text: 50, page: 300 };
/** A longer list of changes starts folded, since it would push the figures out of sight. */
const MAX_OPEN_CHANGES = 12;
const MAX_PANELS = 6;
const MAX_TICKS = 10;
const MAX_SYMBOLS = 60;
const [BLUE, RED] = COLOURS;

/** '3: 2026-01-05 nightly 1a2b3c4'. Runs are numbered from 1 within their study. */
const runName = ({ at, label, commit }: Origin, run: number): string =>
  [`${run + 1}:`, at.slice(0, 10), label, commit?.replace(/^(\w{7})\w*/, '$1')].filter(Boolean).join(' ');

const effectOf = ({ metric }: Trend, { before, after }: ChangePoint): string =>
  verdictOfMove(after > before ? 'higher' : 'lower', metric);

type Change = Pick<StudyHistory, 'study' | 'runs'> & { trend: Trend; change: ChangePoint };

const changesIn = (histories: readonly StudyHistory[]): Change[] =>
  histories.flatMap(({ study, runs, trends }) =>
    trends.flatMap((trend) => trend.changes.map((change) => ({ study, runs, trend, change }))),
  );

/** The latest first. */
function changesDisplay(changes: readonly Change[], limit: number): DisplayTable {
  const timeOf = ({ runs, change }: Change): number => Date.parse(runs[change.run].origin.at);
  const latest = changes.toSorted((a, b) => timeOf(b) - timeOf(a));
  const rows = latest.slice(0, limit).map(({ study, runs, trend, change }) => {
    const { run, since, before, after } = change;
    const sign = after > before ? '+' : '';
    const share = before === 0 ? '' : `${sign}${significant((100 * (after - before)) / Math.abs(before), 3)}%`;
    const where = [study, runName(runs[run].origin, run), placeIn(trend.parameters), trend.metric.name];
    return [...where, effectOf(trend, change), significant(before, 4), significant(after, 4), share, String(since + 1)];
  });
  const numbers = ['before', 'after', 'change', 'since run'].map(numberColumn);
  return displayTable(['study', 'at run', 'point', 'metric', 'effect', ...numbers], rows, changes.length - limit);
}

function runsDisplay({ runs }: StudyHistory): DisplayTable {
  const rows = runs.map(({ origin: { at, label = '', commit = '' }, directory }, run) => {
    return [String(run + 1), at.slice(0, 16).replace('T', ' '), label, commit, directory];
  });
  return displayTable([numberColumn('run'), 'date (UTC)', 'label', 'commit', 'folder'], rows);
}

/** Each point has a panel and a scale of its own, since a change of a few percent would not show beside another point. */
function trendChart({ runs }: StudyHistory, trends: readonly Trend[]): TopLevelSpec {
  const [{ metric }] = trends;
  const shown = trends
    .toSorted((a, b) => Math.sign(b.changes.length) - Math.sign(a.changes.length))
    .slice(0, MAX_PANELS);
  const names = runs.map(({ origin }, run) => printable(runName(origin, run)));
  const values = shown.flatMap(({ parameters, readings, changes }) =>
    readings.map((reading) => ({
      ...reading,
      run: names[reading.run],
      panel: printable(placeIn(parameters)),
      changed: changes.some(({ run }) => run === reading.run),
    })),
  );
  const step = Math.ceil(runs.length / MAX_TICKS);
  const ticks = names.filter((_, run) => (runs.length - 1 - run) % step === 0);
  const runAxis = { title: null, values: ticks, labelAngle: -40, labelOverlap: false };
  // Left to itself, the axis of a flat series has six decimals.
  const valueAxis = { title: printable(withUnit(metric)), format: ',.12~g' };
  const y = (field: string): Spec => ({ field, type: 'quantitative', scale: { zero: false }, axis: valueAxis });
  const interval = { y: y('low'), y2: { field: 'high' } };
  const point = runs.length <= MAX_SYMBOLS && { color: BLUE, size: 22 };
  const view = {
    width: shown.length > 1 ? 380 : 420,
    height: 150,
    encoding: { x: { field: 'run', type: 'ordinal', scale: { type: 'point', domain: names }, axis: runAxis } },
    layer: [
      { mark: { type: 'area', color: BLUE, opacity: 0.18 }, encoding: interval },
      // A run between two gaps has no band.
      { mark: { type: 'rule', color: BLUE, opacity: 0.3 }, encoding: interval },
      layerWhere('datum.changed', { type: 'rule', color: RED, strokeWidth: 2, strokeDash: [5, 3] }),
      { mark: { type: 'line', color: BLUE, point }, encoding: { y: y('mean') } },
      gapLayer({ y: 8, fontWeight: 'bold' }),
    ],
  };
  const panels = {
    ...inPanels(view, values, {}, { labelLimit: 380 }),
    columns: 2,
    resolve: { scale: { y: 'independent' } },
  };
  const direction = directionOf(metric);
  return wholeChart(values, panels, [
    `Means with their confidence bands${direction ? `; ${direction}` : ''}.`,
    'A dashed red line marks the first run at a new level.',
    values.some(({ mean }) => mean === null) && '× is unstable; ? is failed or not run.',
    trends.length > shown.length &&
      `Shows ${shown.length} of ${counted(trends.length, 'point')}, those that changed first.`,
  ]);
}

function studySection(history: StudyHistory): Content {
  const { study, runs, trends } = history;
  const drawable = trends.filter(({ readings }) => readings.some(({ mean }) => mean !== null));
  const metrics = [...groupBy(drawable, (trend) => trend.metric)].map(([metric, own]) => {
    const about = { kind: 'trend', metric: metric.name, description: `${withUnit(metric)} in each run of ${study}` };
    return section(withUnit(metric), [figure(about, () => trendChart(history, own))]);
  });
  return section(study, [fold(counted(runs.length, 'run'), runs.length, false, table(runsDisplay(history))), metrics]);
}

function historyReport(...content: Content[]): Report {
  return { kind: 'history', title: 'History', notes: [], blocks: blocks(content) };
}

export function historySummary(histories: readonly StudyHistory[]): Report {
  const changes = changesIn(histories);
  const runs = listed(histories.map(({ study, runs }) => `${counted(runs.length, 'run')} of ${study}`));
  if (changes.length === 0) return historyReport(paragraph(`No change point in ${runs}.`));
  const total = paragraph(`${counted(changes.length, 'change point')} in ${runs}.`);
  return historyReport(table(changesDisplay(changes, MAX_ROWS.text)), total);
}

export function historyPage(histories: readonly StudyHistory[]): Report {
  const changes = changesIn(histories);
  const { length } = changes;
  const effects = tallied(changes.map(({ trend, change }) => effectOf(trend, change)));
  const shown = pageTable(changesDisplay(changes, MAX_ROWS.page), 'change point', 'The JSON format');
  const list = fold(`${counted(length, 'change point')}: ${effects}`, length, length <= MAX_OPEN_CHANGES, shown);
  return historyReport(length === 0 ? paragraph('No metric has a change point.') : list, histories.map(studySection));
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
