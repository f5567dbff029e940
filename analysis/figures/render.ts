/** The task of the thread that draws figures. */
import * as vega from 'vega';
import { compile, type TopLevelSpec } from 'vega-lite';

// With no canvas to measure text, Vega allows 0.8 em a character and leaves wide blank margins. Helvetica needs less.
Object.assign((vega as unknown as { textMetrics: object }).textMetrics, {
  width({ fontSize = 11, limit }: { fontSize?: number; limit?: number }, text: unknown): number {
    const ems = [...String(text ?? '')].map((character) =>
      /[ ,.()fijlrt-]/.test(character) ? 0.33 : /[a-z\d]/.test(character) ? 0.6 : 0.9,
    );
    // Text is cut short at its limit, and takes no more room than that.
    return Math.min(limit || Infinity, fontSize * ems.reduce((sum, em) => sum + em, 0));
  },
});

/** Vega looks text up in plain objects, where a policy called `constructor` finds a function. A blank does not show. */
function withSafeKeys(spec: unknown): unknown {
  if (typeof spec === 'string') return spec in Object.prototype ? `${spec} ` : spec;
  if (Array.isArray(spec)) return spec.map(withSafeKeys);
  if (typeof spec !== 'object' || spec === null) return spec;
  return Object.fromEntries(Object.entries(spec).map(([key, value]) => [key, withSafeKeys(value)]));
}

export default async function render(chart: TopLevelSpec): Promise<string> {
  // Vega only logs an error in a scale or an axis, and then draws what it has.
  const errors: unknown[] = [];
  const logger = vega.logger(vega.Error, undefined, (_, __, [error]) => errors.push(error));
  const view = new vega.View(vega.parse(compile(withSafeKeys(chart) as TopLevelSpec).spec), {
    renderer: 'none',
    logger,
  });
  try {
    const svg = await view.toSVG();
    if (errors.length > 0) throw errors[0];
    // Values at the limits of a double can also give a scale with no extent. Users' text lies between the tags.
    if (/NaN|Infinity/.test(svg.replace(/>[^<]+</g, '><')))
      throw new RangeError('the figure has marks with no position');
    return svg;
  } finally {
    view.finalize();
  }
}
