import type { FaultToleranceParameters } from '../parameters.ts';
import { TOLERANCE, toSeconds } from '../time.ts';

/** What a rule may know. Times are in seconds. */
export type RuleSettings = Pick<
  FaultToleranceParameters,
  'mtbf' | 'checkpointCost' | 'restartCost' | 'interval' | 'intervalRule'
>;

/** Checkpoints after `interval`, 2 × `interval`, ..., `count` × `interval` seconds of work. */
export interface Marks {
  readonly interval: number;
  readonly count: number;
}

/** Is given the settings of a point once, and then decides on the marks of each task from its work in seconds. */
export type CheckpointRule = (settings: RuleSettings) => (work: number) => Marks;

export interface CheckpointPolicy {
  readonly rule: CheckpointRule;
  /** The task runs as a mirrored pair, whose copies share the marks between them. */
  readonly mirrored?: boolean;
}

/** A mark at every multiple of `interval` short of the task's end, where there is nothing left to protect. */
export function every(interval: number): (work: number) => Marks {
  return (work) => ({ interval, count: Math.max(0, Math.ceil((work - toSeconds(TOLERANCE)) / interval) - 1) });
}
