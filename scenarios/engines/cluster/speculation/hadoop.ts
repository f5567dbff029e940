import type { Attempt } from '../attempt.ts';
import { byTask, isBelow, type SpeculationRule } from './rule.ts';

const GAP = 0.2;

/** Backs up an attempt whose progress is more than 0.2 below the mean over its stage's tasks. */
export const hadoop = (): SpeculationRule => ({
  maxBackups: () => Infinity,
  nodeFilter: () => () => true,
  choose(candidates, { progress }) {
    const chosen: Attempt[] = [];
    for (const [stage, attempts] of candidates) {
      let sum = stage.taskCount - stage.unfinished;
      for (const task of stage.running) {
        // A task with two attempts counts once, by the one that is further on.
        const attempt = task.attempt as Attempt;
        sum += Math.max(progress(attempt), attempt.twin === undefined ? 0 : progress(attempt.twin));
      }
      for (const attempt of attempts) if (isBelow(progress(attempt), sum / stage.taskCount - GAP)) chosen.push(attempt);
    }
    return chosen.sort(byTask);
  },
});
