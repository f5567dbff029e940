/** A metric's mean over two swept numeric parameters, with a panel for each policy and whatever else varies. */

import type { TopLevelSpec } from 'vega-lite';
import { distinctKeys } from '../../support/collections.ts';
import { printable } from '../../support/wording.ts';
import { placeOf, withUnit } from '../point-names.ts';
import type { PointResult } from '../results/result-store.ts';
import type { DescribedPoint, StudyDescription } from '../results/study-description.ts';
import { evenlySpaced, type Layout, levelsOf, MAX_MARKS, MAX_PANELS, omissionOf, type Selection } from './layout.ts';
import { LINEAR, metricScale } from './scales.ts';
import { type Spec, wholeChart, withDirection } from './spec.ts';
import { labelOfAnySize, USUAL_LABEL } from './style.ts';

const MAX_ALONG_SIDE = 40;

/** Its axes are indexes into the study's. */
export interface HeatGrid extends Selection {
  readonly x: number;
  readonly y: number;
  readonly panels: readonly number[];
}

/** Undefined unless two numeric axes are crossed. */
export function heatGridOf(
  study: StudyDescription,
  { along: x, numeric, series, panels }: Layout,
): HeatGrid | undefined {
  const { points, compare } = study;
  const others = series === undefined ? panels : [series, ...panels];
  const [y] = others
    .map((axis) => ({ axis, levels: levelsOf(study, axis) }))
    .filter(({ levels }) => levels.every((level) => typeof level === 'number'))
    .sort(
      (a, b) =>
        Number(a.axis === compare?.axis) - Number(b.axis === compare?.axis) || b.levels.length - a.levels.length,
    )
    .map(({ axis }) => axis);
  if (x === undefined || !numeric || y === undefined) return undefined;
  const rest = others.filter((axis) => axis !== y);
  const panelOf = (point: DescribedPoint): string => placeOf(study, point, rest);
  const keptPanels = evenlySpaced([...distinctKeys(points, panelOf)], MAX_PANELS);
  const kept = (axis: number, most: number): Set<unknown> =>
    evenlySpaced(
      levelsOf(study, axis).sort((a, b) => Number(a) - Number(b)),
      Math.min(MAX_ALONG_SIDE, Math.floor(most)),
    );
  const rows = kept(y, Math.sqrt(MAX_MARKS / keptPanels.size));
  const columns = kept(x, MAX_MARKS / keptPanels.size / rows.size);
  const indexes = [...points.keys()].filter((index) => {
    const { values } = points[index];
    return columns.has(values[x]) && rows.has(values[y]) && keptPanels.has(panelOf(points[index]));
  });
  return { x, y, panels: rest, indexes, omission: omissionOf(indexes.length, points.length) };
}

export function heatMapOf(
  study: StudyDescription,
  results: readonly PointResult[],
  grid: HeatGrid,
  index: number,
): TopLevelSpec | undefined {
  const metric = study.metrics[index];
  const cells = grid.indexes.flatMap((at) => {
    const point = study.points[at];
    const estimate = results[at].estimates[index];
    if (estimate === undefined) return [];
    const { mean, low, high, status } = estimate;
    const flag = status === 'unstable' ? '×' : mean === null ? '?' : status === 'ok' ? '' : '○';
    const panel = printable(placeOf(study, point, grid.panels));
    return [{ x: point.values[grid.x], y: point.values[grid.y], panel, mean, low, high, flag }];
  });
  if (cells.every(({ mean }) => mean === null)) return undefined;
  const { scale, axis, suffix } = metricScale(cells);
  const logarithmic = scale.type === 'log';
  const side = (field: 'x' | 'y', sort: string): Spec => ({
    field,
    type: 'ordinal',
    sort,
    axis: {
      title: printable(withUnit(study.axes[grid[field]])),
      labelAngle: 0,
      labelExpr: labelOfAnySize("format(datum.value, ',.4~r')", 3),
    },
  });
  const panels = [...distinctKeys(cells, ({ panel }) => panel)];
  const colour = {
    field: 'mean',
    type: 'quantitative',
    scale: { scheme: 'viridis', ...(logarithmic ? { type: 'log' } : { zero: false }) },
    legend: {
      labelExpr: USUAL_LABEL,
      title: printable(withUnit(metric)) + (logarithmic ? suffix : ''),
      titleLimit: 300,
      // Left with under three ticks, Vega labels the bar's ends, and rounds them to a tick: 3.7 would read as 4.
      ...(logarithmic ? axis : LINEAR.axis),
    },
  };
  const flags = (filter: string, mark: Spec): Spec => ({ transform: [{ filter }], mark });
  const view = {
    width: panels.length > 1 ? 240 : 400,
    height: panels.length > 1 ? 190 : 280,
    encoding: { x: side('x', 'ascending'), y: side('y', 'descending') },
    layer: [
      flags('!isValid(datum.mean)', { type: 'rect', color: '#e4e4e4' }),
      { ...flags('isValid(datum.mean)', { type: 'rect' }), encoding: { color: colour } },
      { ...flags('!isValid(datum.mean)', { type: 'text', fontSize: 13 }), encoding: { text: { field: 'flag' } } },
      flags("datum.flag === '○'", {
        type: 'point',
        size: 22,
        fill: 'white',
        stroke: 'black',
        strokeWidth: 0.7,
        opacity: 1,
      }),
    ],
  };
  const any = (flag: string): boolean => cells.some((cell) => cell.flag === flag);

  return wholeChart(cells, view, grid.panels.length > 0 ? panels : undefined, [
    withDirection('Means, with a cell for each swept value.', metric),
    any('○') && 'White dots: unreliable, imprecise or unfinished.',
    any('×') && '×: unstable, so there is no mean.',
    any('?') && '?: failed or not yet run.',
    grid.omission,
  ]);
}
