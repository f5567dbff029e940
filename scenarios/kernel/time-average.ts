import { refuse } from './refuse.ts';

/** An `EventQueue`, or any object whose `now` a model moves forward. */
export interface Clock {
  readonly now: number;
}

/**
 * The average over time of a quantity that changes in steps, such as the length of a queue.
 *
 * @example
 * const length = new TimeAverage(events);
 * events.at(1, () => length.set(4));
 * events.run(2);
 * length.mean; // 2
 */
export class TimeAverage {
  private readonly clock: Clock;
  private start: number;
  private changed: number;
  private level = 0;
  /** The integral from `start` to `changed`. */
  private area = 0;

  constructor(clock: Clock, value = 0) {
    if (!Number.isFinite(clock?.now)) refuse('new TimeAverage(clock)', 'a clock, such as an EventQueue', clock);
    this.clock = clock;
    this.start = clock.now;
    this.changed = clock.now;
    this.set(value);
  }

  get value(): number {
    return this.level;
  }

  /** The quantity holds `value` from now on. */
  set(value: number): void {
    if (!Number.isFinite(value)) refuse("a time average's set(value)", 'a finite number', value);
    this.area += this.level * this.elapsed();
    this.changed = this.clock.now;
    this.level = value;
  }

  /** Starts the average afresh from now, as at the end of a warm-up. The quantity keeps its value. */
  reset(): void {
    this.set(this.level);
    this.start = this.changed;
    this.area = 0;
  }

  /** The average up to now, or NaN if no time has passed. */
  get mean(): number {
    return (this.area + this.level * this.elapsed()) / (this.clock.now - this.start);
  }

  private elapsed(): number {
    const { now } = this.clock;
    if (!(now >= this.changed)) refuse('a time average', `a clock that goes forward from ${this.changed}`, now);
    return now - this.changed;
  }
}
