import type { FaultToleranceParameters } from './parameters.ts';
import { toMicroseconds } from './time.ts';

/** What fault tolerance costs a copy, in microseconds. */
export interface Overheads {
  /** δ, the time to write a checkpoint. */
  readonly write: number;
  /** R, the time to restart or to load a checkpoint. */
  readonly restart: number;
}

export function overheadsOf({
  checkpointCost,
  restartCost,
}: Pick<FaultToleranceParameters, 'checkpointCost' | 'restartCost'>): Overheads {
  return { write: toMicroseconds(checkpointCost), restart: toMicroseconds(restartCost) };
}
