import { counted } from '../../support/wording.ts';
import type { Digest } from './digest.ts';
import { type Fragment, type Html, html } from './html.ts';

export const MOST_ROWS = 300;
/** From this many columns on, a table is set smaller so that its last one, the status, stays in view. */
const WIDE_COLUMNS = 10;
/** A longer cell may be broken anywhere, so that it cannot push other columns off a printed page. */
const SHORT_CELL = 24;

/** A name in camel case may wrap between its words, so that a long heading does not widen its column. */
const breakable = (heading: string): Fragment =>
  heading.split(/(?<=[a-z])(?=[A-Z])/).map((word, at) => [at > 0 && html`<wbr>`, word]);

/** `file`, if there is one, has the rows that did not fit, which are so many of `noun`. */
export function table({ header, rows, more }: Digest, file: string, noun = 'point'): Html {
  const classOf = (at: number, cell?: string): Fragment => {
    if (header[at].numeric) return html` class="numeric"`;
    if (cell !== undefined && cell.length > SHORT_CELL) return html` class="prose"`;
    const flagged = /^(partial|imprecise|unreliable|unstable|failed)/.test(cell ?? '');
    return header[at].text === 'status' && flagged && html` class="flagged"`;
  };
  return html`<div class="scroll" tabindex="0" role="group" aria-label="Table of ${header.map(({ text }) => text).join(', ')}"><table${header.length >= WIDE_COLUMNS && html` class="wide"`}>
<thead><tr>${header.map(({ text }, at) => html`<th scope="col"${classOf(at, text)}>${breakable(text)}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map((cell, at) => html`<td${classOf(at, cell)}>${cell}</td>`)}</tr>\n`)}</tbody>
</table></div>${more > 0 && html`<p class="quiet">${file ? `${file} has` : 'Not shown:'} ${counted(more, `more ${noun}`)}.</p>`}`;
}
