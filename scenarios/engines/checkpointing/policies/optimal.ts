import { expm1, log1p } from '../../../kernel/index.ts';
import { checkpointPolicy } from './policy.ts';

/**
 * The best interval for an endless task under exponential failures, M(1 + W0(-exp(-δ/M - 1))) with Lambert's W.
 * It equals My, where y solves -y - ln(1 - y) = δ/M. The left side rises on (0, 1), so bisection finds y.
 */
export function endlessOptimum(checkpointCost: number, mtbf: number): number {
  let low = 0;
  let high = 1;
  for (let y = 0.5; low < y && y < high; y = (low + high) / 2) {
    if (-y - log1p(-y) < checkpointCost / mtbf) low = y;
    else high = y;
  }
  return mtbf * high;
}

/**
 * The least mean makespan under exponential failures. A segment of length L takes a time proportional to exp(L/M) - 1,
 * which is convex, so all n segments should be equally long: the last, which writes nothing, does δ more work. The best
 * n is one of the two whole numbers around the endless optimum's.
 *
 * @example optimal.create({ params }).marks(86_400) // { interval, count } for a day of work
 */
export const optimal = checkpointPolicy.define({
  name: 'optimal',
  create({ params: { checkpointCost, mtbf } }) {
    const endless = endlessOptimum(checkpointCost, mtbf);
    return {
      marks(work) {
        const divided = work - checkpointCost;
        if (divided <= 0) return { interval: work, count: 0 };
        const cost = (n: number): number => n * expm1((checkpointCost + divided / n) / mtbf);
        const fewer = Math.max(1, Math.floor(divided / endless));
        const segments = cost(fewer + 1) < cost(fewer) ? fewer + 1 : fewer;
        return { interval: divided / segments, count: segments - 1 };
      },
    };
  },
});
