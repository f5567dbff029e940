import { GapForest, type Gaps, NO_GAP } from './gap-forest.ts';

/** A group has up to 2^5 subgroups. Fewer would slow bookings, and more would slow searches. */
const BITS_PER_LEVEL = 5;

/**
 * Bookings [from, to) on processors, where touching is no overlap. It keeps the gaps between bookings, indexed by
 * single processors, by groups of them, by groups of groups and so on, so that no question needs a visit to every
 * processor.
 */
export class Timetable {
  private readonly gaps: Gaps;
  /** From single processors up to one group of them all. */
  private readonly levels: GapForest[] = [];
  private gapCount = 0;

  constructor(processors: number, bookings: number) {
    const capacity = processors + bookings;
    this.gaps = {
      start: new Float64Array(capacity),
      end: new Float64Array(capacity),
      processor: new Int32Array(capacity),
    };
    for (let bits = 0; ; bits += BITS_PER_LEVEL) {
      this.levels.push(new GapForest(this.gaps, processors, bits));
      if (processors <= 1 << bits) break;
    }
    for (let processor = 0; processor < processors; processor++) this.open(this.gapCount++, processor, 0, Infinity);
  }

  /** The earliest time from `ready` on at which some processor stays idle for `length`. */
  earliestFit(ready: number, length: number): number {
    return this.levels[this.levels.length - 1].earliestFit(0, ready, length);
  }

  earliestFitOn(processor: number, ready: number, length: number): number {
    return this.levels[0].earliestFit(processor, ready, length);
  }

  /** The lowest processor that is idle throughout [from, to). There must be one. */
  lowestIdle(from: number, to: number): number {
    let group = 0;
    for (let level = this.levels.length - 2; level >= 0; level--) {
      group <<= BITS_PER_LEVEL;
      while (this.levels[level].containing(group, from, to) === NO_GAP) group++;
    }
    return group;
  }

  book(processor: number, from: number, to: number): void {
    const gap = this.levels[0].containing(processor, from, to);
    if (gap === NO_GAP) throw new RangeError(`processor ${processor} is booked twice between ${from} and ${to}`);
    const start = this.gaps.start[gap];
    const end = this.gaps.end[gap];
    for (const level of this.levels) level.remove(gap);
    if (start < from) this.open(gap, processor, start, from);
    if (to < end) this.open(this.gapCount++, processor, to, end);
  }

  private open(gap: number, processor: number, start: number, end: number): void {
    this.gaps.start[gap] = start;
    this.gaps.end[gap] = end;
    this.gaps.processor[gap] = processor;
    for (const level of this.levels) level.add(gap);
  }
}
