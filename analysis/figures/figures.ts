import type { TopLevelSpec } from 'vega-lite';
import { cloudsOf } from '../influence/influence.ts';
import type { Analysis } from '../results/analyse.ts';
import type { MetricInfo } from '../results/outline.ts';
import { goalMetrics } from '../search/best.ts';
import { changeChartOf, chartOf } from './chart.ts';
import { designsOf } from './designs.ts';
import { heatGridOf, heatMapOf } from './heat-map.ts';
import { layoutOf } from './layout.ts';
import { type Mark, marksOf, select } from './marks.ts';
import { scatterOf } from './scatter.ts';
import type { Render } from './spec.ts';
import { withVariantsNamed } from './variants.ts';

export const FIGURE_KINDS = ['means', 'heatmap', 'robustness', 'designs'] as const;
export type FigureKind = (typeof FIGURE_KINDS)[number];

export interface Figure {
  readonly metric: MetricInfo;
  readonly kind: FigureKind;
  /** Undefined if drawing it failed. */
  readonly svg?: string;
}

/** For each kind of figure that a study has, what makes its chart of a metric, if there is anything to draw. */
type Charters = Partial<Record<FigureKind, (metric: number) => TopLevelSpec | undefined>>;

const hasMeans = (marks: readonly Mark[]): boolean => marks.some(({ mean }) => mean !== null);

function meanCharters(analysis: Analysis): Charters {
  const clouds = cloudsOf(analysis.outline);
  if (clouds.length > 0) return { means: (metric) => scatterOf(analysis, clouds, metric) };
  const { results } = analysis;
  const outline = withVariantsNamed(analysis.outline);
  const layout = layoutOf(outline);
  const selection = select(outline, layout);
  const grid = heatGridOf(outline, layout);
  return {
    means(metric) {
      const marks = marksOf(outline, layout, selection, (index) => results[index].estimates[metric]);
      return hasMeans(marks) ? chartOf(outline, layout, outline.metrics[metric], marks, selection.omission) : undefined;
    },
    heatmap: grid && ((metric) => heatMapOf(outline, results, grid, metric)),
  };
}

function changeCharters(analysis: Analysis): Charters {
  if (analysis.outline.robustness === undefined) return {};
  const outline = withVariantsNamed(analysis.outline);
  const layout = layoutOf(outline, outline.robustness?.axis);
  const selection = select(outline, layout);
  return {
    robustness(metric) {
      const marks = marksOf(outline, layout, selection, (index) => {
        const row = analysis.changesAt(index)[metric];
        if (row === undefined) return undefined;
        const [mean, low, high] = [row.change, row.low, row.high].map((share) => share && 100 * share);
        // A stable point has no change from an unstable nominal point, but must not be drawn as unstable itself.
        const blameless = row.status === 'unstable' && analysis.results[index].stability !== 'unstable';
        return { mean, low, high, status: blameless ? 'unreliable' : row.status };
      });
      if (!hasMeans(marks.filter(({ at }) => at !== outline.robustness?.nominal))) return undefined;
      return changeChartOf(outline, layout, outline.metrics[metric], marks, selection.omission);
    },
  };
}

function chartersOf(analysis: Analysis): Charters {
  const { outline } = analysis;
  const { optimization } = outline;
  if (optimization === undefined) return { ...meanCharters(analysis), ...changeCharters(analysis) };
  return { designs: (metric) => (metric === goalMetrics(outline)[0] ? designsOf(outline, optimization) : undefined) };
}

/** Every figure that has something to show. One that cannot be drawn costs no other. */
export async function figuresOf(analysis: Analysis, render: Render): Promise<Figure[]> {
  const charters = chartersOf(analysis);
  const figures: Figure[] = [];
  for (const [index, metric] of analysis.outline.metrics.entries()) {
    for (const kind of FIGURE_KINDS) {
      try {
        const chart = charters[kind]?.(index);
        if (chart !== undefined) figures.push({ metric, kind, svg: await render(chart) });
      } catch {
        figures.push({ metric, kind });
      }
    }
  }
  return figures;
}
