/** A metric's means or changes: curves with bands along a numeric parameter, or a row per value of any other. */
import type { TopLevelSpec } from 'vega-lite';
import { listed, percent, printable } from '../../support/wording.ts';
import { shownCell, withUnit } from '../point-names.ts';
import type { Analysis } from '../results/analyse.ts';
import { type MetricInfo, type StudyDescription, worseSigns } from '../results/study-description.ts';
import { type Layout, layoutOf, levelsOf, type Mark, marksOf, selectPoints, withVariantsNamed } from './layout.ts';
import { LINEAR, metricScale, parameterScale, type ScaleChoice, scaleOfEachPanel } from './scales.ts';
import {
  channel,
  type KeyLine,
  legendAbove,
  type MetricChart,
  type Spec,
  seriesChannel,
  symbolLayers,
  viewSize,
  wholeChart,
  withDirection,
} from './spec.ts';
import { COLOURS, DASHES, SHAPES } from './style.ts';

/** Beyond this many values along a curve, only doubtful points get a symbol. */
const MAX_SYMBOLS = 30;
const GAP_ROW_PIXELS = 11;

interface Chart {
  readonly study: StudyDescription;
  readonly layout: Layout;
  readonly metric: MetricInfo;
  readonly marks: readonly Mark[];
  readonly valueScale: ScaleChoice;
  readonly panelled: boolean;
  /** Values at which a line runs across the curves. */
  readonly limits: readonly number[];
}

const distinct = <Item>(items: readonly Item[]): Item[] => [...new Set(items)];

function curves({ study, layout, metric, marks, valueScale, panelled, limits }: Chart): Spec {
  const along = study.axes[layout.along as number];
  const positions = distinct(marks.map((mark) => mark.at as number));
  const names =
    layout.series === undefined ? [''] : levelsOf(study, layout.series).map((level) => printable(shownCell(level)));
  const legend = layout.series === undefined ? null : legendAbove(withUnit(study.axes[layout.series]), names, panelled);
  const bySeries = (range: string[]): Spec => seriesChannel(names, range, legend);
  // Points with no mean are marked above the data, in a row for each series.
  const gapRows = names.filter((name) => marks.some((mark) => mark.series === name && mark.mean === null));
  const { width, height } = viewSize(panelled);
  const y = (field: string): Spec => channel(field, withUnit(metric), valueScale);
  const ofSeries = (name: string): Spec => ({ filter: `datum.seriesIndex === ${names.indexOf(name)}` });
  const interval = { y: y('low'), y2: { field: 'high' } };
  return {
    width,
    height,
    encoding: { x: channel('at', withUnit(along), parameterScale(positions, along.integer)), color: bySeries(COLOURS) },
    layer: [
      ...limits.map((limit) => ({
        transform: [{ aggregate: [{ op: 'count', as: 'marks' }] }, { calculate: String(limit), as: 'limit' }],
        mark: { type: 'rule', strokeDash: [2, 3], strokeWidth: 1.3 },
        encoding: { x: { value: 0 }, x2: { value: width }, y: y('limit'), color: { value: '#333' } },
      })),
      { mark: { type: 'area', opacity: 0.18 }, encoding: interval },
      ...(positions.length <= MAX_SYMBOLS ? [{ mark: { type: 'rule', opacity: 0.6 }, encoding: interval }] : []),
      ...names.map((name, index) => ({
        transform: [ofSeries(name)],
        mark: { type: 'line', strokeWidth: 1.5, strokeDash: DASHES[index] },
        encoding: { y: y('mean') },
      })),
      ...symbolLayers({ y: y('mean'), shape: bySeries(SHAPES) }, positions.length <= MAX_SYMBOLS),
      ...gapRows.map((name, row) => ({
        transform: [{ filter: '!isValid(datum.mean)' }, ofSeries(name)],
        mark: { type: 'text', fontSize: 14, fontWeight: 'bold', y: GAP_ROW_PIXELS * (row - gapRows.length) },
        encoding: { text: { field: 'gap' } },
      })),
    ],
    values: marks.map((mark) => ({
      seriesIndex: names.indexOf(mark.series),
      gap: mark.status === 'unstable' ? '×' : '?',
      ...mark,
    })),
  };
}

function rows({ study, layout, metric, marks, valueScale, panelled }: Chart): Spec {
  const x = (field: string): Spec => channel(field, withUnit(metric), valueScale);
  const title = layout.along === undefined ? null : printable(withUnit(study.axes[layout.along]));
  return {
    width: panelled ? 270 : 400,
    height: { step: 26 },
    encoding: {
      y: {
        field: 'at',
        type: 'nominal',
        scale: { domain: distinct(marks.map((mark) => mark.at)) },
        axis: { title, labelOverlap: false },
      },
      color: { value: COLOURS[0] },
    },
    layer: [
      { mark: { type: 'rule', strokeWidth: 2 }, encoding: { x: x('low'), x2: { field: 'high' } } },
      ...symbolLayers({ x: x('mean') }, true),
      {
        transform: [{ filter: '!isValid(datum.mean)' }],
        mark: { type: 'text', x: 6, align: 'left', fontSize: 12, fontStyle: 'italic' },
        encoding: { text: { field: 'status' }, color: { value: '#555' } },
      },
    ],
    values: marks,
  };
}

/** The key under the figure, so that the file can be read without the report. */
function key({ study, layout, marks, valueScale }: Chart, lead: readonly string[], noMean: string): KeyLine[] {
  const any = (test: (mark: Mark) => boolean): boolean => marks.some(test);
  const dependents = layout.dependents.map((axis) => study.axes[axis].name);
  return [
    ...lead,
    any(({ mean, status }) => mean !== null && status !== 'ok') &&
      'Hollow symbols: unreliable, imprecise or unfinished.',
    layout.numeric && any(({ status }) => status === 'unstable') && '× above the data: unstable, so there is no mean.',
    layout.numeric &&
      any(({ mean, status }) => mean === null && status !== 'unstable') &&
      `? above the data: ${noMean}.`,
    valueScale.perPanel && 'Each panel has its own scale.',
    dependents.length > 0 && printable(`Also changing from point to point: ${listed(dependents)}.`),
  ];
}

/** Curves or rows, with `lines` as the key. */
function specOf(chart: Chart, lines: readonly KeyLine[]): TopLevelSpec {
  const { layout, valueScale, panelled } = chart;
  const marks = chart.marks.map((mark) => ({
    ...mark,
    low: mark.low === null ? null : Math.max(mark.low, valueScale.floor),
  }));
  const { values, ...view } = (layout.numeric ? curves : rows)({ ...chart, marks });
  const scale = valueScale.perPanel ? { [layout.numeric ? 'y' : 'x']: 'independent' } : {};
  return wholeChart(values, view, panelled ? distinct(marks.map((mark) => mark.panel)) : undefined, lines, scale);
}

const hasMeans = (marks: readonly Mark[]): boolean => marks.some(({ mean }) => mean !== null);

/** The means of each metric. `study` is the analysis's, with its variants named. */
export function meansChart({ results }: Analysis, study: StudyDescription, layout: Layout): MetricChart {
  const selection = selectPoints(study, layout);
  return (index) => {
    const metric = study.metrics[index];
    const marks = marksOf(study, layout, selection, (point) => results[point].estimates[index]);
    if (!hasMeans(marks)) return undefined;
    const valueScale = metric.kind === 'proportion' ? LINEAR : (scaleOfEachPanel(marks) ?? metricScale(marks));
    const chart = { study, layout, metric, marks, valueScale, panelled: layout.panels.length > 0, limits: [] };
    const lead = `Means with ${percent(study.confidence)} confidence ${layout.numeric ? 'bands' : 'intervals'}.`;
    return specOf(chart, [...key(chart, [withDirection(lead, metric)], 'failed or not yet run'), selection.omission]);
  };
}

/** Curves of the change from the nominal point, which `marks` give in percent, with the tolerance drawn. */
function changeCurves(
  study: StudyDescription,
  layout: Layout,
  metric: MetricInfo,
  marks: readonly Mark[],
  omission: string | undefined,
): TopLevelSpec {
  const { tolerance, nominal, axis } = study.robustness as NonNullable<StudyDescription['robustness']>;
  const limits = worseSigns(metric).map((sign) => sign * 100 * tolerance);
  // The scale stays linear unless a change is over ten times the tolerance, since changes far below it are of no interest.
  const farBeyond = marks.some(({ mean }) => Math.abs(mean ?? 0) > 1000 * tolerance);
  const valueScale = farBeyond
    ? metricScale([...marks, ...limits.map((mean) => ({ mean, low: null, high: null }))])
    : LINEAR;
  const change = { ...metric, label: `change in ${metric.label}`, unit: '%' };
  const chart = { study, layout, metric: change, marks, valueScale, panelled: layout.panels.length > 0, limits };
  const lead = [
    printable(
      `Change from ${study.axes[axis].name} = ${nominal}, with paired ${percent(study.confidence)} confidence bands.`,
    ),
    withDirection(`Dotted: the tolerance of ${percent(tolerance)}.`, metric),
  ];
  return specOf(chart, [...key(chart, lead, 'failed, not yet run, or no nominal mean to divide by'), omission]);
}

/** The change from the nominal point in each metric. Undefined if the study does not measure robustness. */
export function changeChart(analysis: Analysis): MetricChart | undefined {
  if (analysis.study.robustness === undefined) return undefined;
  const study = withVariantsNamed(analysis.study);
  const layout = layoutOf(study, study.robustness?.axis);
  const selection = selectPoints(study, layout);
  return (metric) => {
    const marks = marksOf(study, layout, selection, (index) => {
      const row = analysis.changesAt(index)[metric];
      if (row === undefined) return undefined;
      const [mean, low, high] = [row.change, row.low, row.high].map((share) => share && 100 * share);
      // A stable point has no change from an unstable nominal point, but must not be drawn as unstable itself.
      const stableItself = row.status === 'unstable' && analysis.results[index].stability !== 'unstable';
      return { mean, low, high, status: stableItself ? 'unreliable' : row.status };
    });
    if (!hasMeans(marks.filter(({ at }) => at !== study.robustness?.nominal))) return undefined;
    return changeCurves(study, layout, study.metrics[metric], marks, selection.omission);
  };
}
