/** report.html. */

import { type Screen, withoutPlaces } from '../../support/sharing.ts';
import { abridged, counted, listed, wholeNumber } from '../../support/wording.ts';
import { type Contest, contestsOf } from '../comparison/standings.ts';
import type { Figure, FigureKind } from '../figures/figures.ts';
import { type Cloud, cloudsOf } from '../influence/influence.ts';
import { type Analysis, isComplete } from '../results/analyse.ts';
import type { Outline } from '../results/outline.ts';
import { replicationRange, shownCell, withUnit } from '../results/point-names.ts';
import { bestDigest, goalMetrics, goalPhrase } from '../search/best.ts';
import { designWarnings } from '../search/design-warnings.ts';
import { frontierDigest } from '../search/frontier.ts';
import { comparisonsDigest, type Digest, estimatesDigest, headlineDigest, isSinglePoint } from './digest.ts';
import { figure } from './figure.ts';
import { type Fragment, type Html, html } from './html.ts';
import { influenceTables } from './influence-tables.ts';
import { leadersDigest, pairingSentence } from './leaders.ts';
import { methodParagraphs } from './method.ts';
import { notesOf, rareEventNote } from './notes.ts';
import { robustnessDigest, robustnessTitle } from './robustness-digest.ts';
import { findingsOf } from './sentences.ts';
import { folded, notesList, pageOf } from './shell.ts';
import { MOST_ROWS, table } from './table.ts';

/** How the numbers came about, as headings and their text. */
export type Provenance = readonly (readonly [string, string])[];

const DESCRIPTIONS: Record<FigureKind, string> = {
  means: 'means and intervals, as in the table of estimates',
  heatmap: 'a heat map of the means in the table of estimates',
  robustness: 'the change from the nominal point, which the table below ranks',
  designs: 'each design that was tried',
};

/** What the sections of all metrics share. */
interface Material {
  readonly analysis: Analysis;
  readonly figures: readonly Figure[];
  readonly standings: { readonly contests: readonly Contest[]; readonly more: number };
  readonly clouds: readonly Cloud[];
  /** The metric that comes first: a search's objective, and otherwise the headline. */
  readonly lead: number;
  /** For all text that a scenario or a machine had a hand in. */
  readonly screen: Screen;
}

function picture({ axes }: Outline, drawn: Figure | undefined): Fragment {
  const varied = axes.length > 0 ? `, by ${listed(axes.map(({ label }) => label))}` : '';
  return drawn && figure(drawn.svg, `${withUnit(drawn.metric)}${varied}: ${DESCRIPTIONS[drawn.kind]}`);
}

function findings(analysis: Analysis): Fragment {
  return findingsOf(analysis).map(({ overall, details }) => {
    const list = details.map((detail) => html`<li>${detail}</li>`);
    if (overall === undefined) return details.map((detail) => html`<p>${detail}</p>`);
    if (list.length === 0) return html`<p>${overall}</p>`;
    return html`<details><summary>${overall}</summary><ul>${list}</ul></details>`;
  });
}

function metricSection({ analysis, figures, standings, clouds, lead, screen }: Material, index: number): Html {
  const { outline } = analysis;
  const metric = outline.metrics[index];
  const figureOf = (kind: FigureKind): Fragment =>
    picture(
      outline,
      figures.find((drawn) => drawn.metric === metric && drawn.kind === kind),
    );
  const fold = (title: string, digest: Digest, file: string, noun?: string): Fragment => {
    const { length } = digest.rows;
    const extent =
      digest.more > 0
        ? `the first ${wholeNumber(length)} of ${counted(length + digest.more, 'row')}`
        : counted(length, 'row');
    return length > 0 && folded(`${title} (${extent})`, length, index === lead, table(digest, file, noun));
  };
  // The other metrics stand under a heading of their own.
  const level = index === lead ? 2 : 3;
  const leaders = { ...leadersDigest(analysis, standings.contests, index), more: standings.more };
  const curves = robustnessDigest(analysis, index, MOST_ROWS);
  const pairing = index === 0 && pairingSentence(analysis);
  return html`<section><h${level} id="metric-${index}">${withUnit(metric)}</h${level}>
<p class="quiet"><code>${metric.name}</code>${metric.description && `: ${screen(metric.description)}`}</p>
${index === 0 && outline.compare && html`<div class="findings">${findings(analysis)}${pairing && html`<p>${pairing}</p>`}</div>`}
${figureOf('means') ?? (!outline.optimization && html`<p>No point has a mean to draw.</p>`)}
${figureOf('heatmap')}
${curves.rows.length > 0 && html`<h${level + 1}>${robustnessTitle(outline)}</h${level + 1}>${figureOf('robustness')}${fold('Ranking by worst change', curves, 'robustness.csv', 'curve')}<h${level + 1}>Point by point</h${level + 1}>`}
${fold('The best at each point', leaders, '')}
${clouds.length > 0 && folded('Influence of the sampled parameters', 0, index === 0, influenceTables(analysis, clouds, index))}
${!isSinglePoint(analysis) && fold(outline.optimization ? 'Estimates of the finalists' : 'Estimates', estimatesDigest(analysis, index, MOST_ROWS), 'summary.csv')}
${fold(`Comparisons with ${shownCell(outline.compare?.baseline ?? null)}`, comparisonsDigest(analysis, index, MOST_ROWS), 'comparisons.csv')}
</section>\n`;
}

function bestSection({ analysis, figures, screen }: Material): Fragment {
  const { optimization } = analysis.outline;
  if (optimization === undefined) return undefined;
  const frontier = frontierDigest(analysis.outline, optimization, MOST_ROWS);
  const unlisted = frontier.more > 0 && html`<p class="quiet">Not shown: ${counted(frontier.more, 'more design')}.</p>`;
  const caution = html`<p class="quiet">These numbers are the search's, from as few as 10 replications, and flatter the designs that were lucky. Run a design on its own before you quote it.</p>`;
  return html`<h2>Best design</h2>
<p>${goalPhrase(optimization)}.</p>
${table(bestDigest(analysis, MOST_ROWS), 'best.csv')}
${picture(
  analysis.outline,
  figures.find(({ kind }) => kind === 'designs'),
)}
${frontier.rows.length > 0 && folded('The designs on the frontier', frontier.rows.length, true, [caution, table({ ...frontier, more: 0 }, ''), unlisted])}
${designWarnings(analysis.outline).ofOthers.map((warning) => html`<p class="quiet">${screen(warning)}</p>`)}`;
}

function extent(outline: Outline): string {
  const { points, axes, optimization } = outline;
  const [least, most] = replicationRange(outline);
  const varied = axes.length > 0 ? `, varying ${axes.map(({ name }) => name).join(', ')}` : '';
  const replications = `${least < most ? `${wholeNumber(least)} to ` : ''}${counted(most, 'replication')}`;
  return `${counted(points.length, optimization ? 'finalist' : 'point')}${varied}. ${replications}${points.length > 1 ? ' at each' : ''}.`;
}

export function reportPage(
  analysis: Analysis,
  figures: readonly Figure[],
  provenance: Provenance,
  withheld: Screen = withoutPlaces,
): string {
  const screen: Screen = (text) => abridged(withheld(text));
  const { outline } = analysis;
  const notes = [...notesOf(analysis), ...outline.warnings, ...rareEventNote(analysis)].map(screen);
  const clouds = outline.optimization ? [] : cloudsOf(outline);
  const [lead = 0] = goalMetrics(outline);
  const material = { analysis, figures, standings: contestsOf(analysis, MOST_ROWS), clouds, lead, screen };
  return pageOf(
    `${outline.name} · Croupier report`,
    html`<h1>${outline.name}</h1>
<p class="quiet">${extent(outline)}</p>
<nav>${outline.metrics.map(({ name }, index) => html`<a href="#metric-${index}">${name || 'metric'}</a> `)}<a href="#method">Method</a> <a href="#provenance">Provenance</a></nav>
${!isComplete(analysis) && html`<p class="alert">This is not a complete answer: replications are missing or have failed.</p>`}
${notesList(notes)}
${bestSection(material) ?? (isSinglePoint(analysis) && table(headlineDigest(analysis, MOST_ROWS), 'summary.csv'))}
${metricSection(material, lead)}
${outline.metrics.length > 1 && html`<h2>Other metrics</h2>`}
${outline.metrics.map((_, index) => index !== lead && metricSection(material, index))}
<h2 id="method">Method</h2>
${methodParagraphs(outline).map((paragraph) => html`<p>${paragraph}</p>\n`)}
<h2 id="provenance">Provenance</h2>
<dl>${provenance.map(([heading, text]) => html`<dt>${heading}</dt><dd>${screen(text)}</dd>\n`)}</dl>`,
  );
}
