/** The whole report of a run, which becomes report.html. */

import { type Screen, withoutPlaces } from '../../support/sharing.ts';
import { abridged, counted, listed, wholeNumber } from '../../support/wording.ts';
import { changeChart, meansChart } from '../figures/chart.ts';
import { heatMap } from '../figures/heat-map.ts';
import { layoutOf, withVariantsNamed } from '../figures/layout.ts';
import { scatterOf } from '../figures/scatter.ts';
import type { MetricChart } from '../figures/spec.ts';
import { replicationRange, shownCell, withUnit } from '../point-names.ts';
import { type Analysis, isComplete } from '../results/analyse.ts';
import { type Cloud, cloudsOf } from '../results/influence.ts';
import { contestsOf } from '../results/standings.ts';
import type { MetricInfo, StudyDescription } from '../results/study-description.ts';
import {
  comparisonsDisplay,
  estimatesDisplay,
  headlineDisplay,
  influenceDisplays,
  leadersDisplay,
  robustnessDisplay,
  robustnessTitle,
} from './display-tables.ts';
import { findings } from './findings.ts';
import { methodParagraphs } from './method.ts';
import {
  blocks,
  type Caption,
  type Content,
  callout,
  type DisplayTable,
  type Facts,
  figure,
  fold,
  pageTable,
  paragraph,
  type Report,
  section,
  table,
} from './model.ts';
import { resultNotes, studyNotes } from './notes.ts';
import type { PlannerView } from './planner-view.ts';

const MAX_ROWS = 300;

/** The kinds of figure that a metric can have where no planner brings its own, and what each shows. */
const FIGURES = {
  means: 'means and intervals, as in the table of estimates',
  heatmap: 'a heat map of the means in the table of estimates',
  robustness: 'the change from the nominal point, which the table below ranks',
};

type Charts = Partial<Record<keyof typeof FIGURES, MetricChart>>;

export interface PageOptions {
  readonly view?: PlannerView;
  /** How the numbers came about. */
  readonly provenance?: Facts;
  /** Takes what is private out of all text that a scenario or a machine had a hand in. */
  readonly screen?: Screen;
}

/** Names a figure of one of a run's metrics. `shows` ends its description. */
export function describeFigure({ axes }: StudyDescription, metric: MetricInfo, kind: string, shows: string): Caption {
  const varied = axes.length > 0 ? `, by ${listed(axes.map(({ label }) => label))}` : '';
  return { kind, metric: metric.name, description: `${withUnit(metric)}${varied}: ${shows}` };
}

function chartsOf(analysis: Analysis, clouds: readonly Cloud[]): Charts {
  const study = withVariantsNamed(analysis.study);
  const robustness = changeChart(analysis, study);
  if (clouds.length > 0) return { means: (metric) => scatterOf(analysis, clouds, metric), robustness };
  const layout = layoutOf(study);
  return { means: meansChart(analysis, study, layout), heatmap: heatMap(analysis, study, layout), robustness };
}

function influenceTables(analysis: Analysis, clouds: readonly Cloud[], metric: number): Content {
  const { rankings, unranked } = influenceDisplays(analysis, clouds, metric);
  const tables = rankings.map(({ name, account, ...ranking }): Content => {
    const named = { ...paragraph(` ${account}`), lead: { style: 'strong', text: `${name}.` } } as const;
    return [name ? named : paragraph(account), ranking.rows.length > 0 && table(ranking)];
  });
  const content = [tables, unranked !== undefined && paragraph(unranked, 'quiet')];
  return fold('Influence of the sampled parameters', 0, metric === 0, content);
}

/** A section for each metric. The one that leads has its tables open, and the others follow under one heading. */
function metricSections(analysis: Analysis, view: PlannerView | undefined, screen: Screen): Content {
  const { study, results } = analysis;
  // A planner's points are no grid, and the one with the best mean may not be its answer.
  const clouds = view ? [] : cloudsOf(study);
  const charts = view ? {} : chartsOf(analysis, clouds);
  const { contests, more } = view ? { contests: [], more: 0 } : contestsOf(analysis, MAX_ROWS);
  const lead = view?.metrics[0] ?? 0;
  // For a study of one point, a table at the top has every metric.
  const single = !view && results.length === 1;
  const estimates = view ? `Estimates of the ${view.pointNoun}s` : 'Estimates';
  const comparisons = `Comparisons with ${shownCell(study.compare?.baseline ?? null)}`;

  const metricSection = (index: number): Content => {
    const metric = study.metrics[index];
    const figureOf = (kind: keyof Charts): Content =>
      figure(describeFigure(study, metric, kind, FIGURES[kind]), () => charts[kind]?.(index));
    const folded = (title: string, shown: DisplayTable, file?: string, noun = 'point'): Content => {
      const { length } = shown.rows;
      const extent = `${shown.more > 0 ? `the first ${wholeNumber(length)} of ` : ''}${counted(length + shown.more, 'row')}`;
      return length > 0 && fold(`${title} (${extent})`, length, index === lead, pageTable(shown, noun, file));
    };
    const description = paragraph(metric.description ? `: ${screen(metric.description)}` : '', 'quiet');
    const overview: Content = [
      { ...description, lead: { style: 'code', text: metric.name } },
      index === 0 && study.compare && callout(findings(analysis)),
      !view && (figureOf('means') ?? paragraph('No point has a mean to draw.')),
      figureOf('heatmap'),
    ];
    const byPoint: Content = [
      folded('The best at each point', { ...leadersDisplay(analysis, contests, index), more }),
      clouds.length > 0 && influenceTables(analysis, clouds, index),
      !single && folded(estimates, estimatesDisplay(analysis, index, MAX_ROWS), 'summary.csv'),
      folded(comparisons, comparisonsDisplay(analysis, index, MAX_ROWS), 'comparisons.csv'),
    ];
    const curves = robustnessDisplay(analysis, index, MAX_ROWS);
    const ranking = folded('Ranking by worst change', curves, 'robustness.csv', 'curve');
    const details = ranking
      ? [section(robustnessTitle(study), [figureOf('robustness'), ranking]), section('Point by point', byPoint)]
      : byPoint;
    return section(withUnit(metric), [overview, details], `metric-${index}`);
  };

  const others = [...study.metrics.keys()].filter((index) => index !== lead);
  return [
    single && table(headlineDisplay(analysis, MAX_ROWS)),
    metricSection(lead),
    others.length > 0 && section('Other metrics', others.map(metricSection)),
  ];
}

/** '12 points, varying policy, load. 30 replications at each.' */
function extent(study: StudyDescription, pointNoun = 'point'): string {
  const { points, axes } = study;
  const [fewest, most] = replicationRange(study);
  const varied = axes.length > 0 ? `, varying ${axes.map(({ name }) => name).join(', ')}` : '';
  const replications = `${fewest < most ? `${wholeNumber(fewest)} to ` : ''}${counted(most, 'replication')}`;
  return `${counted(points.length, pointNoun)}${varied}. ${replications}${points.length > 1 ? ' at each' : ''}.`;
}

export function runPage(analysis: Analysis, options: PageOptions = {}): Report {
  const { view, provenance = [], screen: withhold = withoutPlaces } = options;
  const { study } = analysis;
  const screen: Screen = (text) => abridged(withhold(text));
  const notes = [...resultNotes(analysis, view), ...studyNotes(analysis)];
  const method = [...methodParagraphs(study), ...(view?.method ?? [])].map((text) => paragraph(text));
  const facts: Facts = provenance.map(([name, text]) => [name, screen(text)]);
  const answer = view && pageTable(view.answer(MAX_ROWS), 'point', view.file);
  const incomplete = 'This is not a complete answer: replications are missing or have failed.';
  return {
    kind: 'run',
    title: study.name,
    subtitle: extent(study, view?.pointNoun),
    contents: [
      ...study.metrics.map(({ name }, index) => ({ text: name || 'metric', anchor: `metric-${index}` })),
      { text: 'Method', anchor: 'method' },
      { text: 'Provenance', anchor: 'provenance' },
    ],
    outcome: isComplete(analysis) ? undefined : paragraph(incomplete, 'alert'),
    notes: notes.map((note) => ({ ...note, text: screen(note.text) })),
    blocks: blocks(
      view && section(view.title, [paragraph(`${view.goal}.`), answer, view.details?.(MAX_ROWS, screen)]),
      metricSections(analysis, view, screen),
      section('Method', method, 'method'),
      section('Provenance', { type: 'facts', facts }, 'provenance'),
    ),
  };
}
