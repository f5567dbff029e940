import { refuse } from './refuse.ts';

/**
 * Statistics of observations in constant memory, by Welford's (1962) updates. One that the observations do not define
 * is NaN, which fails a replication that returns it.
 *
 * @example
 * const waits = new Tally();
 * for (const wait of [1, 2, 3]) waits.add(wait);
 * [waits.mean, waits.sd]; // [2, 1]
 */
export class Tally {
  private n = 0;
  private average = 0;
  private squares = 0;
  private least = Infinity;
  private greatest = -Infinity;

  add(value: number): void {
    if (!Number.isFinite(value)) refuse("a tally's add(value)", 'a finite number', value);
    const step = value - this.average;
    this.average += step / ++this.n;
    this.squares += step * (value - this.average);
    if (value < this.least) this.least = value;
    if (value > this.greatest) this.greatest = value;
  }

  /** Forgets all observations, as at the end of a warm-up. */
  reset(): void {
    this.n = 0;
    this.average = 0;
    this.squares = 0;
    this.least = Infinity;
    this.greatest = -Infinity;
  }

  get count(): number {
    return this.n;
  }

  get mean(): number {
    return this.n > 0 ? this.average : Number.NaN;
  }

  /** The sample standard deviation, with count - 1 as the divisor. */
  get sd(): number {
    return this.n > 1 ? Math.sqrt(this.squares / (this.n - 1)) : Number.NaN;
  }

  get min(): number {
    return this.n > 0 ? this.least : Number.NaN;
  }

  get max(): number {
    return this.n > 0 ? this.greatest : Number.NaN;
  }
}
