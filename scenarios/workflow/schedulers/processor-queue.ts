/** Identical processors in order of the time at which they fall free, then of their number. */
export class ProcessorQueue {
  /** The finish of each processor's last task, or 0. */
  readonly free: Float64Array;
  /** Only the processors that hold a task, which are 0 to `used` - 1. The others are all alike. */
  private readonly order: Int32Array;
  private used = 0;

  constructor(processors: number) {
    this.free = new Float64Array(processors);
    this.order = new Int32Array(processors);
  }

  /** The lowest of the processors that fell free last by `ready` or, if all are still busy, that fall free first. */
  bestFor(ready: number): number {
    const { free, order, used } = this;
    const freeInTime = this.rankOf(ready, used);
    if (freeInTime > 0) return order[this.rankOf(free[order[freeInTime - 1]], 0)];
    return used < free.length ? used : order[0];
  }

  occupy(processor: number, until: number): void {
    const { free, order } = this;
    const to = this.rankOf(until, processor);
    if (processor === this.used) {
      order.copyWithin(to + 1, to, this.used++);
      order[to] = processor;
    } else {
      const from = this.rankOf(free[processor], processor);
      order.copyWithin(from, from + 1, to);
      order[to - 1] = processor;
    }
    free[processor] = until;
  }

  /** How many of the processors in use come before the given one, were it to fall free at `time`. */
  private rankOf(time: number, processor: number): number {
    const { free, order } = this;
    let low = 0;
    let high = this.used;
    while (low < high) {
      const middle = (low + high) >> 1;
      const other = order[middle];
      if (free[other] < time || (free[other] === time && other < processor)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
