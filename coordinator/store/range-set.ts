/** `count` consecutive replications. */
export interface Span {
  readonly from: number;
  readonly count: number;
}

/** A set of replication numbers that stays small however many it holds, as long as they come in runs. */
export class RangeSet {
  /** Rising, disjoint and never touching; `end` is the first number left out. */
  private readonly ranges: { start: number; end: number }[] = [];

  /** The index of the first range that ends at `number` or later. */
  private seek(number: number): number {
    let [low, high] = [0, this.ranges.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.ranges[middle].end < number) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  add({ from, count }: Span): void {
    if (count <= 0) return;
    const merged = { start: from, end: from + count };
    const first = this.seek(from);
    let next = first;
    for (; next < this.ranges.length && this.ranges[next].start <= merged.end; next++) {
      merged.start = Math.min(merged.start, this.ranges[next].start);
      merged.end = Math.max(merged.end, this.ranges[next].end);
    }
    this.ranges.splice(first, next - first, merged);
  }

  /** The parts of a span that the set lacks. */
  gaps({ from, count }: Span): Span[] {
    const gaps: Span[] = [];
    const end = from + count;
    let at = from;
    for (let index = this.seek(from); index < this.ranges.length && this.ranges[index].start < end; index++) {
      const range = this.ranges[index];
      if (range.start > at) gaps.push({ from: at, count: range.start - at });
      at = Math.max(at, range.end);
    }
    if (at < end) gaps.push({ from: at, count: end - at });
    return gaps;
  }
}
