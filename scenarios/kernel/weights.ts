import { refuse } from './refuse.ts';

/**
 * Weights that are checked and summed once, so that `stream.weighted` takes logarithmic time.
 *
 * @example
 * const popularity = new Weights([5, 3, 2]);
 * const item = stream('items').weighted(popularity);
 */
export class Weights {
  private readonly sums: number[] = [];

  constructor(weights: ArrayLike<number>) {
    let sum = 0;
    for (let at = 0; at < weights.length; at++) {
      const weight = weights[at];
      if (!(Number.isFinite(weight) && weight >= 0)) refuse('a weighted choice', 'finite weights of 0 or more', weight);
      sum += weight;
      this.sums.push(sum);
    }
    if (!(sum > 0 && sum < Infinity)) refuse('a weighted choice', 'a list of weights with a finite sum above 0', sum);
  }

  /** The first index at which the running sum reaches `share` of the total, for a share strictly between 0 and 1. */
  indexAt(share: number): number {
    const { sums } = this;
    let low = 0;
    let high = sums.length - 1;
    const total = sums[high];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (sums[middle] / total < share) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
