/** report.html: one file with no scripts and no requests. */
import { type Analysis, isComplete } from '../analyse.ts';
import { comparisonsDigest, type Digest, estimatesDigest, headlineDigest } from '../digest.ts';
import type { Figure } from '../figures/figures.ts';
import { notesOf, rareEventNote } from '../notes.ts';
import type { Outline } from '../outline.ts';
import { counted, percent, shownCell, withUnit } from '../wording.ts';
import { type Fragment, Html, html } from './html.ts';
import { findingsOf } from './sentences.ts';
import { STYLE } from './style.ts';

/** How the numbers came about, as headings and their text. */
export type Provenance = readonly (readonly [string, string])[];

const MOST_ROWS = 300;
/** The headline's tables start open if they have no more points than this. */
const OPEN_ROWS = 60;
const FLAGGED = new Set(['partial', 'unreliable', 'unstable', 'failed']);

function table({ header, rows, more }: Digest, file: string): Html {
  const classOf = (at: number, cell?: string): Fragment => {
    if (header[at].numeric) return html` class="numeric"`;
    return header[at].text === 'status' && FLAGGED.has(cell ?? '') && html` class="flagged"`;
  };
  return html`<div class="scroll" tabindex="0"><table>
<thead><tr>${header.map(({ text }, at) => html`<th scope="col"${classOf(at)}>${text}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map((cell, at) => html`<td${classOf(at, cell)}>${cell}</td>`)}</tr>\n`)}</tbody>
</table></div>${more > 0 && html`<p class="quiet">${file} has ${counted(more, 'more point')}.</p>`}`;
}

function findings(analysis: Analysis): Fragment {
  return findingsOf(analysis).map(({ overall, details }) => {
    const list = details.map((detail) => html`<li>${detail}</li>`);
    if (overall === undefined) return details.map((detail) => html`<p>${detail}</p>`);
    if (list.length === 0) return html`<p>${overall}</p>`;
    return html`<details><summary>${overall}</summary><ul>${list}</ul></details>`;
  });
}

function metricSection(analysis: Analysis, index: number, figures: readonly Figure[]): Html {
  const { outline, results } = analysis;
  const metric = outline.metrics[index];
  const figure = figures.find((candidate) => candidate.metric === metric);
  const open = index === 0 && results.length <= OPEN_ROWS && html` open`;
  const comparisons = comparisonsDigest(analysis, index, MOST_ROWS);
  const picture = figure
    ? html`<figure role="img" aria-label="${withUnit(metric)} at each point, as in the table of estimates">${new Html(figure.svg)}</figure>`
    : html`<p>No point has a mean to draw.</p>`;
  return html`<section><h3>${withUnit(metric)}</h3>
<p class="quiet"><code>${metric.name}</code>${metric.description && `: ${metric.description}`}</p>
${picture}
${index === 0 && outline.compare && html`<div class="findings">${findings(analysis)}</div>`}
<details${open}><summary>Estimates</summary>${table(estimatesDigest(analysis, index, MOST_ROWS), 'summary.csv')}</details>
${comparisons.rows.length > 0 && html`<details${open}><summary>Comparisons with ${shownCell(outline.compare?.baseline ?? null)}</summary>${table(comparisons, 'comparisons.csv')}</details>`}
</section>\n`;
}

function method({ confidence, intervalMethod, compare }: Outline): Html {
  const intervals =
    intervalMethod === 't'
      ? "Student's interval"
      : "Wilson's interval for proportions, and otherwise the union of Student's interval and Willink's skew-corrected one";
  return html`<p>Each estimate is the mean of independent replications, with a ${percent(confidence)} confidence interval: ${intervals}.
Every point meets the same random numbers, so points are correlated: do not judge two of them by whether their intervals overlap.</p>
${compare && html`<p>Comparisons are paired by replication. A difference is the point minus the baseline, and a ratio the point over the baseline. A verdict other than “unclear” or “same” means that the difference's interval leaves out 0, or that only one side is stable. Each interval holds by itself; they are not corrected for their number.</p>`}`;
}

export function reportPage(analysis: Analysis, figures: readonly Figure[], provenance: Provenance): string {
  const { outline, results } = analysis;
  const notes = [...notesOf(analysis), ...outline.warnings, ...rareEventNote(analysis)];
  const varied = outline.axes.length > 0 && `, varying ${outline.axes.map(({ name }) => name).join(', ')}`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>${outline.name} · Croupier report</title>
<style>${new Html(STYLE)}</style>
</head>
<body>
<h1>${outline.name}</h1>
<p class="quiet">${counted(results.length, 'point')}${varied}. ${counted(outline.points[0].replications, 'replication')} at each.</p>
<nav>${outline.metrics.length > 1 && html`<a href="#metrics">Other metrics</a>`}<a href="#method">Method</a><a href="#provenance">Provenance</a></nav>
${!isComplete(analysis) && html`<p class="alert">This is not a complete answer: replications are missing or have failed.</p>`}
${notes.length > 0 && html`<ul class="notes">${notes.map((note) => html`<li>${note}</li>`)}</ul>`}
${results.length === 1 && table(headlineDigest(analysis, MOST_ROWS), 'summary.csv')}
${metricSection(analysis, 0, figures)}
${outline.metrics.length > 1 && html`<h2 id="metrics">Other metrics</h2>`}
${outline.metrics.slice(1).map((_, index) => metricSection(analysis, index + 1, figures))}
<h2 id="method">Method</h2>
${method(outline)}
<h2 id="provenance">Provenance</h2>
<dl>${provenance.map(([heading, text]) => html`<dt>${heading}</dt><dd>${text}</dd>\n`)}</dl>
</body>
</html>
`.markup;
}
