import { SLOT_SECONDS, SLOTS_PER_DAY, SLOTS_PER_HOUR } from '../units.ts';
import type { Flow } from './nfdump.ts';

/** Whole days. Slots are counted from 1970. */
export interface Window {
  readonly firstSlot: number;
  readonly days: number;
}

const MAX_DAYS = 35;
/** An hour with less than this share of a typical hour's records holds only strays, or the starts of long flows. */
const SPARSE = 0.02;
/** An export may begin and end this many mean gaps between records beyond its outermost ones. */
const EDGE_GAPS = 10;

interface Hour {
  records: number;
  firstStart: number;
  lastEnd: number;
}

/** Finds the time that an export covers from when its records start, so that no stray or long record stretches it. */
export class Coverage {
  private readonly hours = new Map<number, Hour>();

  add({ start, duration }: Flow): void {
    const key = Math.floor(start / 3600);
    const hour = this.hours.get(key) ?? { records: 0, firstStart: start, lastEnd: start };
    if (hour.records++ === 0) this.hours.set(key, hour);
    hour.firstStart = Math.min(hour.firstStart, start);
    hour.lastEnd = Math.max(hour.lastEnd, start + duration);
  }

  /** The first and the end slot of the longest run of hours that are not sparse. */
  longestRun(): [number, number] {
    const counts = Float64Array.from(this.hours.values(), ({ records }) => records).sort();
    // The middle hour of a single day: neither a few bursts nor any number of strays can move it far.
    const typical = counts[Math.max(0, counts.length - 12)];
    const slack = (EDGE_GAPS * 3600) / typical;
    const covered = [...this.hours].filter(([, { records }]) => records >= SPARSE * typical).sort(([a], [b]) => a - b);
    let longest: [number, number] = [0, 0];
    let first = 0;
    for (const [at, [key, { firstStart, lastEnd }]] of covered.entries()) {
      if (at === 0 || covered[at - 1][0] !== key - 1)
        first = Math.max(Math.floor((firstStart - slack) / SLOT_SECONDS), SLOTS_PER_HOUR * key);
      const end = Math.min(Math.floor((lastEnd + slack) / SLOT_SECONDS) + 1, SLOTS_PER_HOUR * (key + 1));
      if (end - first > longest[1] - longest[0]) longest = [first, end];
    }
    return longest;
  }

  /** From midnight UTC if that gives as many days, and otherwise from the middle of the run, whose edges are ragged. */
  wholeDays(): Window {
    const [first, end] = this.longestRun();
    const days = Math.min(MAX_DAYS, Math.floor((end - first) / SLOTS_PER_DAY));
    const latest = end - SLOTS_PER_DAY * days;
    const midnight = SLOTS_PER_DAY * Math.ceil(first / SLOTS_PER_DAY);
    return { firstSlot: midnight <= latest ? midnight : Math.floor((first + latest) / 2), days };
  }
}

/** Adds a record's bytes to the slots of a window, evenly over its duration. */
export function spreadOver(series: Float64Array, { firstSlot }: Window, { start, duration, bytes }: Flow): void {
  const from = (start - SLOT_SECONDS * firstSlot) / SLOT_SECONDS;
  const to = from + duration / SLOT_SECONDS;
  for (let slot = Math.max(0, Math.floor(from)); slot <= to && slot < series.length; slot++)
    series[slot] += to === from ? bytes : (bytes * (Math.min(to, slot + 1) - Math.max(from, slot))) / (to - from);
}
