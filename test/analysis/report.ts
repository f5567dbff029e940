import render from '../../analysis/figures/render.ts';
import { drawFigures, renderHtml } from '../../analysis/report/html.ts';
import { resultNotes } from '../../analysis/report/notes.ts';
import { runPage } from '../../analysis/report/run-page.ts';

export const textsOf = (notes) => notes.map(({ text }) => text);

/** The sentences of the page's notes or, given the metrics on show, of the terminal's. */
export const notesOf = (analysis, shown) =>
  textsOf(resultNotes(analysis, undefined, shown && { directory: 'r', metrics: shown }));

/** A run's page with none of its figures drawn. */
export const pageOf = (analysis, view) => renderHtml(runPage(analysis, { view }), new Map());

/** A run's page, and the figures on it with their SVG. */
export async function drawnPage(analysis, view) {
  const report = runPage(analysis, { view });
  const drawings = await drawFigures(report, render);
  return { page: renderHtml(report, drawings), figures: [...drawings].map(([figure, svg]) => ({ ...figure, svg })) };
}
