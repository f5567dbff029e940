/** `count` consecutive replications. */
export interface Span {
  readonly from: number;
  readonly count: number;
}

const PAGE_BITS = 2 ** 11;

/**
 * A set of replication numbers. A run from 0 takes no room. Other numbers take a bit each, in pages that exist only
 * where there are some, since confirmations and second starts are numbered from above a billion.
 */
export class RangeSet {
  /** The first number that the set lacks. */
  private firstGap = 0;
  /** By a number divided by `PAGE_BITS`. Bits below `firstGap` mean nothing. */
  private pages?: Map<number, Uint8Array>;

  add({ from, count }: Span): void {
    if (count <= 0) return;
    const end = from + count;
    if (from <= this.firstGap) {
      this.firstGap = this.nextAbsent(Math.max(this.firstGap, end), Infinity);
      return;
    }
    this.pages ??= new Map();
    for (let number = from; number < end; ) {
      const at = Math.floor(number / PAGE_BITS);
      const page = this.pages.get(at) ?? new Uint8Array(PAGE_BITS / 8);
      this.pages.set(at, page);
      for (const stop = Math.min(end, (at + 1) * PAGE_BITS); number < stop; number++)
        page[(number % PAGE_BITS) >> 3] |= 1 << (number & 7);
    }
  }

  /** Whether the set has every number of a span. */
  covers({ from, count }: Span): boolean {
    return this.nextAbsent(Math.max(from, this.firstGap), from + count) === from + count;
  }

  /** The parts of a span that the set lacks. */
  gaps({ from, count }: Span): Span[] {
    const gaps: Span[] = [];
    const end = from + count;
    for (let start = this.nextAbsent(Math.max(from, this.firstGap), end); start < end; ) {
      const stop = this.nextPresent(start, end);
      gaps.push({ from: start, count: stop - start });
      start = this.nextAbsent(stop, end);
    }
    return gaps;
  }

  /** The first number from `start` on whose bit is clear, or `end` if that comes first. */
  private nextAbsent(start: number, end: number): number {
    let number = start;
    while (number < end) {
      const byte = this.pages?.get(Math.floor(number / PAGE_BITS))?.[(number % PAGE_BITS) >> 3] ?? 0;
      if (((byte >> (number & 7)) & 1) === 0) return number;
      number += byte === 0xff ? 8 - (number & 7) : 1;
    }
    return end;
  }

  /** The first number from `start` on whose bit is set, or `end` if that comes first. */
  private nextPresent(start: number, end: number): number {
    let number = start;
    while (number < end) {
      const at = Math.floor(number / PAGE_BITS);
      const byte = this.pages?.get(at)?.[(number % PAGE_BITS) >> 3];
      if (byte === undefined) number = this.nextPage(at, end) * PAGE_BITS;
      else if (((byte >> (number & 7)) & 1) === 1) return number;
      else number += byte === 0 ? 8 - (number & 7) : 1;
    }
    return end;
  }

  /** The first page after `at` that exists, or a page at or past `end`. It steps or searches, whichever is shorter. */
  private nextPage(at: number, end: number): number {
    if (this.pages === undefined) return Infinity;
    if (end / PAGE_BITS - at <= this.pages.size) return at + 1;
    let next = Infinity;
    for (const other of this.pages.keys()) if (other > at && other < next) next = other;
    return next;
  }
}
