import type { TopLevelSpec } from 'vega-lite';
import type { Render } from '../figures/spec.ts';
import { Html, html } from './html.ts';

/** A figure up to this wide is fitted to a phone's 360 pixels, with its labels at two thirds of their size. */
const FITTING_PIXELS = 540;
/** A wider one shrinks only so far, and then scrolls. */
const LEAST_SCALE = 0.8;

/** `description` stands for the picture where it cannot be seen. `svg` is undefined if drawing failed. */
export function figure(svg: string | undefined, description: string): Html {
  if (svg === undefined) {
    return html`<p class="alert">This figure could not be drawn, and is left out (${description}). If its values are extremely large or small, report them in another unit.</p>`;
  }
  const width = Number(/ width="([\d.]+)"/.exec(svg)?.[1]);
  const least = width > FITTING_PIXELS ? Math.round(LEAST_SCALE * width) : 0;
  return html`<figure class="scroll" tabindex="0" role="img" aria-label="${description}" style="--least: ${least}px">${new Html(svg)}</figure>`;
}

export async function drawnFigure(chart: TopLevelSpec, render: Render, description: string): Promise<Html> {
  return figure(await render(chart).catch(() => undefined), description);
}
