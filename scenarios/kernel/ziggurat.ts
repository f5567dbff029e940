import { exp, ln } from './math.ts';

/**
 * Tables for the ziggurat method (Marsaglia and Tsang 2000), which covers a falling density with layers of equal
 * area. Layer i is `edge[i]` wide and spans the heights `height[i]` to `height[i + 1]`; layer 0 stands for the base
 * and the tail beyond `edge[1]`. A point left of `edge[i + 1]` lies under the density, which settles 98% of draws.
 */
export interface Ziggurat {
  readonly edge: Float64Array;
  readonly height: Float64Array;
}

const LAYERS = 256;

function stack(tail: number, area: number, density: (x: number) => number, inverse: (y: number) => number): Ziggurat {
  const edge = new Float64Array(LAYERS + 1);
  edge[0] = area / density(tail);
  edge[1] = tail;
  for (let layer = 1; layer < LAYERS - 1; layer++) edge[layer + 1] = inverse(area / edge[layer] + density(edge[layer]));
  return { edge, height: edge.map((x) => density(x)) };
}

// The tail's start and the area are the pair for which 256 layers end exactly at the density's peak.
export const EXPONENTIAL: Ziggurat = stack(
  7.69711747013105,
  0.003949659822581557,
  (x) => exp(-x),
  (y) => -ln(y),
);

export const NORMAL: Ziggurat = stack(
  3.654152885361009,
  0.004928673233974658,
  (x) => exp(-0.5 * x * x),
  (y) => Math.sqrt(-2 * ln(y)),
);
