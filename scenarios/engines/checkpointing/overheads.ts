import type { FaultToleranceParameters } from './parameters.ts';
import { toMicroseconds } from './time.ts';

/** What fault tolerance costs a copy, in microseconds. */
export interface Overheads {
  /** δ, the time to write a checkpoint. */
  readonly write: number;
  /** R, the time to restart or to load a checkpoint. */
  readonly restart: number;
}

/**
 * The overheads that these parameters, in seconds, describe.
 *
 * @example overheadsOf({ checkpointCost: 60, restartCost: 30 }) // { write: 60e6, restart: 30e6 }
 */
export function overheadsOf({
  checkpointCost,
  restartCost,
}: Pick<FaultToleranceParameters, 'checkpointCost' | 'restartCost'>): Overheads {
  return { write: toMicroseconds(checkpointCost), restart: toMicroseconds(restartCost) };
}
