import { parse, View } from 'vega';
import { compile, type TopLevelSpec } from 'vega-lite';
import type { Analysis } from '../analyse.ts';
import type { MetricInfo } from '../outline.ts';
import { chartOf } from './chart.ts';
import { layoutOf } from './layout.ts';
import { marksOf, select } from './marks.ts';

export interface Figure {
  readonly metric: MetricInfo;
  readonly svg: string;
}

async function render(chart: TopLevelSpec): Promise<string> {
  const view = new View(parse(compile(chart).spec), { renderer: 'none' });
  try {
    return await view.toSVG();
  } finally {
    view.finalize();
  }
}

/** A figure for each metric that has a mean at some point. */
export async function figuresOf(analysis: Analysis): Promise<Figure[]> {
  const layout = layoutOf(analysis.outline);
  const selection = select(analysis, layout);
  const figures: Figure[] = [];
  for (const [index, metric] of analysis.outline.metrics.entries()) {
    const marks = marksOf(analysis, layout, selection, index);
    if (marks.every(({ mean }) => mean === null)) continue;
    figures.push({ metric, svg: await render(chartOf(analysis.outline, layout, metric, marks, selection.omission)) });
  }
  return figures;
}
