/** A metric against each sampled parameter. The other parameters change from point to point, so no line joins them. */
import type { TopLevelSpec } from 'vega-lite';
import { printable } from '../../support/wording.ts';
import { cloudName, withUnit } from '../point-names.ts';
import type { Analysis } from '../results/analyse.ts';
import type { Cloud } from '../results/influence.ts';
import { evenlySpaced, hasMeans, MAX_MARKS, MAX_PANELS, MAX_SERIES, omissionOf } from './layout.ts';
import { LINEAR, metricScale, parameterScale, withinScale } from './scales.ts';
import {
  byName,
  channel,
  gapLayer,
  hollowKey,
  type Spec,
  symbolLayers,
  viewSize,
  wholeChart,
  withDirection,
} from './spec.ts';
import { COLOURS, SHAPES } from './style.ts';

export function scatterOf(analysis: Analysis, allClouds: readonly Cloud[], index: number): TopLevelSpec | undefined {
  const { study, results } = analysis;
  const metric = study.metrics[index];
  const sampled = study.sample?.axes ?? [];
  const axes = sampled.slice(0, MAX_PANELS);
  const clouds = [...evenlySpaced(allClouds, MAX_SERIES)];
  // The start of a design covers its ranges, whereas every other point of Sobol's lies in one half.
  const shown = clouds.map(({ indexes }) => indexes.slice(0, Math.floor(MAX_MARKS / axes.length / clouds.length)));
  const names = clouds.map((cloud) => printable(cloudName(study, cloud)));
  const marks = shown.flatMap((indexes, cloud) =>
    indexes.flatMap((at) => {
      const estimate = results[at].estimates[index];
      if (estimate === undefined) return [];
      const { mean, low, high, status } = estimate;
      const place = Object.fromEntries(axes.map((axis) => [`at${axis}`, study.points[at].values[axis]]));
      return { ...place, series: names[cloud], mean, low, high, status };
    }),
  );
  if (!hasMeans(marks)) return undefined;
  const valueScale = metric.kind === 'proportion' ? LINEAR : metricScale(marks);
  const y = (field: string): Spec => channel(field, withUnit(metric), valueScale);
  const legend = names.length > 1 ? { title: null, orient: 'top', columns: 3, labelLimit: 320 } : null;
  const bySeries = (range: string[]): Spec => byName('series', names, range, legend);
  const panelOf = (axis: number): Spec => {
    const levels = [...new Set(shown.flat().map((at) => study.points[at].values[axis] as number))];
    const scale = parameterScale(levels, study.axes[axis].integer);
    return {
      ...viewSize(axes.length > 1),
      encoding: { x: channel(`at${axis}`, withUnit(study.axes[axis]), scale), color: bySeries(COLOURS) },
      layer: [
        { mark: { type: 'rule', opacity: 0.4 }, encoding: { y: y('low'), y2: { field: 'high' } } },
        ...symbolLayers({ y: y('mean'), shape: bySeries(SHAPES) }, true, 22),
        gapLayer({ fontSize: 12, fontWeight: 'bold', y: -9 }),
      ],
    };
  };

  const view = { concat: axes.map(panelOf), columns: axes.length === 4 ? 2 : 3 };
  return wholeChart(withinScale(marks, valueScale), view, [
    withDirection("Each sampled point's mean and confidence interval.", metric),
    sampled.length > 1 && 'Every panel has the same points. They scatter because the other parameters vary too.',
    hollowKey(marks),
    marks.some(({ mean }) => mean === null) && 'Above the data, × is unstable and ? is failed or not yet run.',
    sampled.length > axes.length && `Shows the first ${axes.length} of ${sampled.length} sampled parameters.`,
    omissionOf(shown.flat().length, results.length),
  ]);
}
