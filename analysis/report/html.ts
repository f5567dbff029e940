/** Renders a report as a page: one file with no scripts and no requests. */

import { printable } from '../../support/wording.ts';
import type { Render } from '../figures/spec.ts';
import { type Block, type DisplayTable, type Figure, figuresIn, type Report } from './model.ts';
import { STYLE } from './style.ts';

/** Markup that is safe to put in a page. Everything else is text, and is escaped. */
export class Html {
  constructor(readonly markup: string) {}
}

type Fragment = Html | string | number | false | undefined | readonly Fragment[];

function markupOf(fragment: Fragment): string {
  if (fragment instanceof Html) return fragment.markup;
  if (typeof fragment === 'object') return fragment.map(markupOf).join('');
  if (fragment === false || fragment === undefined) return '';
  return printable(String(fragment)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(parts: TemplateStringsArray, ...fragments: Fragment[]): Html {
  return new Html(parts.reduce((markup, part, at) => markup + markupOf(fragments[at - 1]) + part));
}

/** The SVG of each figure that could be drawn. */
export type Drawings = ReadonlyMap<Figure, string>;

/** A figure that cannot be drawn costs neither the others nor the page. */
export async function drawFigures(report: Report, render: Render): Promise<Drawings> {
  const drawings = new Map<Figure, string>();
  for (const figure of figuresIn(report.blocks)) {
    const svg = figure.spec && (await render(figure.spec).catch(() => null));
    if (svg) drawings.set(figure, svg);
  }
  return drawings;
}

/** A figure up to this wide is fitted to a phone's 360 pixels, with its labels at two thirds of their size. */
const FITTING_PIXELS = 540;
/** A wider one shrinks only so far, and then scrolls. */
const MIN_SCALE = 0.8;

function figureHtml({ description }: Figure, svg: string | undefined): Html {
  if (svg === undefined) {
    return html`<p class="alert">This figure could not be drawn, and is left out (${description}). If its values are extremely large or small, report them in another unit.</p>`;
  }
  const width = Number(/ width="([\d.]+)"/.exec(svg)?.[1]);
  const minWidth = width > FITTING_PIXELS ? Math.round(MIN_SCALE * width) : 0;
  return html`<figure class="scroll" tabindex="0" role="img" aria-label="${description}" style="--min-width: ${minWidth}px">${new Html(svg)}</figure>`;
}

/** From this many columns on, a table is set smaller so that its last one, the status, stays in view. */
const WIDE_COLUMNS = 10;
/** A longer cell may be broken anywhere, so that it cannot push other columns off a printed page. */
const SHORT_CELL = 24;

/** A name in camel case may wrap between its words, so that a long heading does not widen its column. */
const breakable = (heading: string): Fragment =>
  heading.split(/(?<=[a-z])(?=[A-Z])/).map((word, at) => [at > 0 && html`<wbr>`, word]);

function tableHtml({ header, rows }: DisplayTable): Html {
  const classOf = (at: number, cell?: string): Fragment => {
    if (header[at].numeric) return html` class="numeric"`;
    if (cell !== undefined && cell.length > SHORT_CELL) return html` class="prose"`;
    const flagged = /^(partial|imprecise|unreliable|unstable|failed)/.test(cell ?? '');
    return header[at].text === 'status' && flagged && html` class="flagged"`;
  };
  return html`<div class="scroll" tabindex="0" role="group" aria-label="Table of ${header.map(({ text }) => text).join(', ')}"><table${header.length >= WIDE_COLUMNS && html` class="wide"`}>
<thead><tr>${header.map(({ text }, at) => html`<th scope="col"${classOf(at, text)}>${breakable(text)}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map((cell, at) => html`<td${classOf(at, cell)}>${cell}</td>`)}</tr>\n`)}</tbody>
</table></div>`;
}

/** `level` is that of a heading at this depth. */
function blockHtml(block: Block, level: number, drawings: Drawings): Html {
  const inner = (blocks: readonly Block[], innerLevel = level): Fragment =>
    blocks.map((each) => html`${blockHtml(each, innerLevel, drawings)}\n`);
  switch (block.type) {
    case 'paragraph': {
      const { lead, text, tone } = block;
      const opening =
        lead && (lead.style === 'code' ? html`<code>${lead.text}</code>` : html`<strong>${lead.text}</strong>`);
      return html`<p${tone && html` class="${tone}"`}>${opening}${text}</p>`;
    }
    case 'table':
      return tableHtml(block);
    case 'figure':
      return figureHtml(block, drawings.get(block));
    case 'section': {
      const heading = html`<h${level}${block.anchor && html` id="${block.anchor}"`}>${block.title}</h${level}>`;
      return html`<section>${heading}\n${inner(block.blocks, level + 1)}</section>`;
    }
    case 'fold':
      return html`<details class="${block.long ? 'long' : 'short'}"${block.open && html` open`}><summary>${block.title}</summary>${inner(block.blocks)}</details>`;
    case 'callout':
      return html`<div class="findings">${inner(block.blocks)}</div>`;
    case 'list':
      return html`<details><summary>${block.summary}</summary><ul>${block.items.map((item) => html`<li>${item}</li>`)}</ul></details>`;
    case 'facts':
      return html`<dl>${block.facts.map(([name, text]) => html`<dt>${name}</dt><dd>${text}</dd>\n`)}</dl>`;
  }
}

/** coordinator/run/own-files.ts knows Croupier's pages by their first two lines and their titles. */
export function renderHtml(report: Report, drawings: Drawings): string {
  const { kind, title, subtitle, contents, outcome, notes, blocks } = report;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>${kind === 'run' ? `${title} · Croupier report` : `Croupier ${kind}`}</title>
<style>${new Html(STYLE)}</style>
</head>
<body><main>
<h1>${title}</h1>
${subtitle && html`<p class="quiet">${subtitle}</p>`}
${contents && html`<nav>${contents.map(({ text, anchor }) => html`<a href="#${anchor}">${text}</a> `)}</nav>`}
${outcome && blockHtml(outcome, 2, drawings)}
${notes.length > 0 && html`<ul class="notes">${notes.map(({ text }) => html`<li>${text}</li>`)}</ul>`}
${blocks.map((block) => html`${blockHtml(block, 2, drawings)}\n`)}</main></body>
</html>
`.markup;
}
