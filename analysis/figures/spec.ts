/** The parts of Vega-Lite specifications that all kinds of figure share. */
import type { TopLevelSpec } from 'vega-lite';
import { capitalised, printable } from '../../support/wording.ts';
import { directionOf } from '../point-names.ts';
import type { MetricInfo } from '../results/study-description.ts';
import type { ScaleChoice } from './scales.ts';
import { STYLE } from './style.ts';

const MAX_TITLE_LENGTH = 64;
const MAX_HEADING_LENGTH = 42;
const TRUSTED = "datum.status === 'ok'";

export type Spec = Record<string, unknown>;

export type KeyLine = string | false | undefined;

/** Makes one kind of chart for the metric at an index. Undefined if there is nothing to draw. */
export type MetricChart = (metric: number) => TopLevelSpec | undefined;

/** Turns a chart into SVG. */
export type Render = (chart: TopLevelSpec) => Promise<string>;

/** Cut in the middle, since the unit is at the end. */
function shortened(title: string): string {
  const characters = [...title];
  return characters.length > MAX_TITLE_LENGTH
    ? characters.toSpliced(40, characters.length - MAX_TITLE_LENGTH, '…').join('')
    : title;
}

/** Long headings get a line for each parameter. Cut short, those of different panels would read the same. */
export const panelHeader = (panels: readonly string[]): Spec => ({
  title: null,
  ...(panels.some(({ length }) => length > MAX_HEADING_LENGTH) && {
    labelExpr: "split(datum.value, ', ')",
    labelBaseline: 'bottom',
  }),
});

export function channel(field: string, title: string, { scale, axis, suffix }: ScaleChoice): Spec {
  return { field, type: 'quantitative', scale, axis: { ...axis, title: shortened(printable(title)) + suffix } };
}

/** The size in pixels of a figure's plotting area, or of each of its panels. */
export const viewSize = (panelled: boolean): { width: number; height: number } =>
  panelled ? { width: 270, height: 190 } : { width: 420, height: 260 };

/** Above the curves, a legend is in view on a narrow screen and leaves the figure narrow enough for a paper's column. */
export function legendAbove(title: string, names: readonly string[], panelled: boolean): Spec {
  const width = panelled ? 540 : 420;
  const entryPixels = 30 + 6.5 * Math.max(...names.map(({ length }) => length));
  return { title: printable(title), orient: 'top', columns: Math.max(1, Math.floor(width / entryPixels)) };
}

/** Gives each of the series `names` the colour or shape at its place in `range`. */
export function seriesChannel(names: readonly string[], range: readonly string[], legend: Spec | null): Spec {
  return { field: 'series', type: 'nominal', scale: { domain: names, range }, legend };
}

/** Filled symbols for trusted estimates, hollow ones for the rest. */
export function symbolLayers(encoding: Spec, showTrusted: boolean, size = 45): Spec[] {
  const layer = (filter: string, mark: Spec): Spec => ({
    transform: [{ filter: `isValid(datum.mean) && ${filter}` }],
    mark: { type: 'point', size, opacity: 1, ...mark },
    encoding,
  });
  return [
    layer(showTrusted ? TRUSTED : 'false', { filled: true }),
    layer(`!(${TRUSTED})`, { filled: false, fill: 'white', strokeWidth: 1.3 }),
  ];
}

/** A sentence of the key, and then which way is better. */
export function withDirection(sentence: string, metric: MetricInfo): string {
  const direction = directionOf(metric);
  return direction ? `${sentence} ${capitalised(direction)}.` : sentence;
}

/** A whole chart: `view` once, or once for each of `panels`, with a key under it. */
export function wholeChart(
  values: unknown,
  view: Spec,
  panels: readonly string[] | undefined,
  lines: readonly KeyLine[],
  scale: Spec = {},
): TopLevelSpec {
  const facets = panels && {
    facet: { field: 'panel', type: 'nominal', sort: panels, header: panelHeader(panels) },
    columns: panels.length === 4 ? 2 : 3,
    resolve: { axis: { x: 'independent' }, scale },
    spec: view,
  };
  const title = lines.filter((line) => typeof line === 'string');
  return { config: STYLE, padding: 10, title, data: { values }, ...(facets ?? view) } as unknown as TopLevelSpec;
}
