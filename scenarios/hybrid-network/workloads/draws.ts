import { type CheckContext, log1p, type Stream } from '../../kernel/index.ts';
import type { Params } from '../parameters.ts';

/** Lognormal sizes with this mean and coefficient of variation. */
export function sizes(mean: number, cv: number, random: Stream): () => number {
  const variance = log1p(cv * cv);
  const sigma = Math.sqrt(variance);
  return () => mean * random.lognormal(-variance / 2, sigma);
}

export const firstNumbers = (count: number): Int32Array => Int32Array.from({ length: count }, (_, number) => number);

/** Moves a random choice of racks to the front of `order`, where 2 i and 2 i + 1 are then pair i. */
export function drawPairs(order: Int32Array, pairs: number, random: Stream): void {
  for (let at = 0; at < 2 * pairs; at++) {
    const chosen = at + random.integer(order.length - at);
    [order[at], order[chosen]] = [order[chosen], order[at]];
  }
}

export function checkPairs({ params, refuse }: CheckContext<Params>, name: 'hotPairs' | 'migrations'): void {
  const most = Math.floor(params.racks / 2);
  if (params[name] <= most) return;
  refuse(
    `${name} is ${params[name]}, but each takes two racks of its own and racks is ${params.racks}; set ${name} to ${most} or less`,
    name,
    'racks',
  );
}
