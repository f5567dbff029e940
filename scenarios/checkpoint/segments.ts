import type { Marks } from './policies/policy.ts';
import { toMicroseconds } from './time.ts';

/**
 * A task cut up by its checkpoints. Mark j lies at work j × `interval`, for j from 1 to `marks`, and the last
 * segment ends without a checkpoint. Times are in microseconds.
 */
export interface Segments {
  readonly work: number;
  readonly interval: number;
  readonly marks: number;
}

export function cutIntoSegments(work: number, { interval, count }: Marks): Segments {
  return { work, interval: count === 0 ? work : toMicroseconds(interval), marks: count };
}
