import {
  ExecutionTotals,
  type FailureGaps,
  MirroredPair,
  OneCopy,
  type Overheads,
  type Segments,
} from '../engines/checkpointing/index.ts';
import { hasSecondCopy, type ProtectedPlan } from './protection.ts';

/** How each task goes if no copy of it fails, and its mirror, if it has one, starts with it. */
export interface Undisturbed {
  readonly duration: Float64Array;
  readonly checkpoints: Float64Array;
}

const NO_FAILURES: FailureGaps = { first: () => Infinity, next: () => Infinity };

/** Most tasks of most replications meet no failure, so that case is run once, here, and its outcome is looked up. */
export function rehearse(plan: ProtectedPlan, segments: readonly Segments[], overheads: Overheads): Undisturbed {
  const totals = new ExecutionTotals();
  const alone = new OneCopy(overheads, NO_FAILURES, totals);
  const pair = new MirroredPair(overheads, NO_FAILURES, NO_FAILURES, totals);
  const duration = new Float64Array(segments.length);
  const checkpoints = new Float64Array(segments.length);
  segments.forEach(({ work, interval, marks }, task) => {
    totals.checkpoints = 0;
    duration[task] = hasSecondCopy(plan, task, 'mirror')
      ? pair.run(task, work, interval, marks, 0)
      : alone.run(task, work, interval, marks);
    checkpoints[task] = totals.checkpoints;
  });
  return { duration, checkpoints };
}
