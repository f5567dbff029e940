/** A metric's mean over two swept numeric parameters, with a panel for each policy and whatever else varies. */

import { distinctKeys } from '../../support/collections.ts';
import { printable } from '../../support/wording.ts';
import { withUnit } from '../point-names.ts';
import type { Analysis } from '../results/analyse.ts';
import type { StudyDescription } from '../results/study-description.ts';
import { fittingPanels, hasMeans, type Layout, levelsOf, marksOf, omissionOf, spacedLevels } from './layout.ts';
import { LINEAR, metricScale, type ScaleChoice } from './scales.ts';
import {
  gapLayer,
  HAS_MEAN,
  inPanels,
  layerWhere,
  type MetricChart,
  NO_MEAN,
  type Spec,
  wholeChart,
  withDirection,
} from './spec.ts';
import { labelOfAnySize, USUAL_LABEL } from './style.ts';

const MAX_ALONG_SIDE = 40;
const WHITE_DOT = { type: 'point', size: 22, fill: 'white', stroke: 'black', strokeWidth: 0.7, opacity: 1 };

/** The numeric axis with the most values among `axes`. The compared one is the last choice. */
function verticalAxis(study: StudyDescription, axes: readonly number[]): number | undefined {
  const isCompared = (axis: number): number => Number(axis === study.compare?.axis);
  return axes
    .map((axis) => ({ axis, levels: levelsOf(study, axis) }))
    .filter(({ levels }) => levels.every((level) => typeof level === 'number'))
    .sort((a, b) => isCompared(a.axis) - isCompared(b.axis) || b.levels.length - a.levels.length)[0]?.axis;
}

function colourChannel(title: string, { scale, axis, suffix }: ScaleChoice): Spec {
  const logarithmic = scale.type === 'log';
  return {
    field: 'mean',
    type: 'quantitative',
    scale: { scheme: 'viridis', ...(logarithmic ? { type: 'log' } : { zero: false }) },
    legend: {
      labelExpr: USUAL_LABEL,
      title: printable(title) + (logarithmic ? suffix : ''),
      titleLimit: 300,
      // Left with under three ticks, Vega labels the bar's ends, and rounds them to a tick: 3.7 would read as 4.
      ...(logarithmic ? axis : LINEAR.axis),
    },
  };
}

/** Undefined unless two numeric axes are crossed. `study` is the analysis's, with its variants named. */
export function heatMap({ results }: Analysis, study: StudyDescription, layout: Layout): MetricChart | undefined {
  const { points } = study;
  const others = layout.series === undefined ? layout.panels : [layout.series, ...layout.panels];
  const [x, y] = [layout.along, verticalAxis(study, others)];
  if (x === undefined || !layout.numeric || y === undefined) return undefined;
  const panels = others.filter((axis) => axis !== y);
  const { indexes, room } = fittingPanels(study, panels);
  const rows = spacedLevels(study, y, Math.min(MAX_ALONG_SIDE, Math.sqrt(room)));
  const columns = spacedLevels(study, x, Math.min(MAX_ALONG_SIDE, room / rows.size));
  const shown = indexes.filter((at) => columns.has(points[at].values[x]) && rows.has(points[at].values[y]));
  const labels = { labelAngle: 0, labelExpr: labelOfAnySize("format(datum.value, ',.4~r')", 3) };
  const side = (field: string, axis: number, sort: string): Spec => {
    return { field, type: 'ordinal', sort, axis: { title: printable(withUnit(study.axes[axis])), ...labels } };
  };

  return (index) => {
    const metric = study.metrics[index];
    const marks = marksOf(study, { ...layout, panels }, shown, (at) => results[at].estimates[index]);
    const cells = marks.map((mark) => ({ ...mark, x: mark.at, y: points[mark.index].values[y] }));
    if (!hasMeans(cells)) return undefined;
    const several = distinctKeys(cells, ({ panel }) => panel).size > 1;
    const view = {
      ...(several ? { width: 240, height: 190 } : { width: 400, height: 280 }),
      encoding: { x: side('x', x, 'ascending'), y: side('y', y, 'descending') },
      layer: [
        layerWhere(NO_MEAN, { type: 'rect', color: '#e4e4e4' }),
        layerWhere(HAS_MEAN, { type: 'rect' }, { color: colourChannel(withUnit(metric), metricScale(cells)) }),
        gapLayer({ fontSize: 13 }),
        layerWhere(`${HAS_MEAN} && datum.status !== 'ok'`, WHITE_DOT),
      ],
    };
    return wholeChart(cells, panels.length > 0 ? inPanels(view, cells) : view, [
      withDirection('Means, with a cell for each swept value.', metric),
      hasMeans(cells.filter(({ status }) => status !== 'ok')) && 'White dots: unreliable, imprecise or unfinished.',
      cells.some(({ status }) => status === 'unstable') && '×: unstable, so there is no mean.',
      cells.some(({ mean, status }) => mean === null && status !== 'unstable') && '?: failed or not yet run.',
      omissionOf(shown.length, points.length),
    ]);
  };
}
