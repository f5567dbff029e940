import type { FailureGaps } from '../engines/checkpointing/failures.ts';
import { Tally } from '../engines/checkpointing/metrics.ts';
import { MirroredPair } from '../engines/checkpointing/mirrored-pair.ts';
import { OneCopy } from '../engines/checkpointing/one-copy.ts';
import type { Overheads } from '../engines/checkpointing/overheads.ts';
import type { Segments } from '../engines/checkpointing/segments.ts';
import { hasSecondCopy, type ProtectedPlan } from './protection.ts';

/** How each task goes if no copy of it fails, and its mirror, if it has one, starts with it. */
export interface Undisturbed {
  readonly duration: Float64Array;
  readonly checkpoints: Float64Array;
}

const NO_FAILURES: FailureGaps = { first: () => Infinity, next: () => Infinity };

/** Most tasks of most replications meet no failure, so that case is run once, here, and its outcome is looked up. */
export function rehearse(plan: ProtectedPlan, segments: readonly Segments[], overheads: Overheads): Undisturbed {
  const tally = new Tally();
  const alone = new OneCopy(overheads, NO_FAILURES, tally);
  const pair = new MirroredPair(overheads, NO_FAILURES, NO_FAILURES, tally);
  const duration = new Float64Array(segments.length);
  const checkpoints = new Float64Array(segments.length);
  segments.forEach(({ work, interval, marks }, task) => {
    tally.checkpoints = 0;
    duration[task] = hasSecondCopy(plan, task, 'mirror')
      ? pair.run(task, work, interval, marks, 0)
      : alone.run(task, work, interval, marks);
    checkpoints[task] = tally.checkpoints;
  });
  return { duration, checkpoints };
}
