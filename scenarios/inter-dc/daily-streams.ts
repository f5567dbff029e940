import type { Stream, StreamSource } from '../kernel/index.ts';
import type { Plan } from './plan.ts';
import { SLOTS_PER_DAY } from './units.ts';

/** The number of the first measured day. It is above the longest warm-up, as a stream's index cannot be negative. */
const FIRST_MEASURED_DAY = 1000;

/** Gives the streams of a slot: one for each of `count` regions, links or pairs. Slots must come in order, from 0. */
export type DailyStreams = (slot: number) => readonly Stream[];

/** Each day has its own streams, so that a longer warm-up adds earlier days and leaves the later days' draws alone. */
export function dailyStreams(plan: Plan, stream: StreamSource, name: string, count: number): DailyStreams {
  let streams: Stream[] = [];
  return (slot) => {
    if (slot % SLOTS_PER_DAY !== 0) return streams;
    const day = FIRST_MEASURED_DAY + (slot - plan.firstMeasuredSlot) / SLOTS_PER_DAY;
    streams = Array.from({ length: count }, (_, index) => stream(name, index, day));
    return streams;
  };
}
