// Drives the copy and pair code with failures at given times. The arguments and results are in seconds.
import { ExecutionTotals } from '../../../scenarios/engines/checkpointing/metrics.ts';
import { MirroredPair } from '../../../scenarios/engines/checkpointing/mirrored-pair.ts';
import { OneCopy } from '../../../scenarios/engines/checkpointing/one-copy.ts';

const SECOND = 1e6;

/** `timesByTask[task]` lists the failure times of a copy, counted from its own start. */
export function scriptedGaps(...timesByTask) {
  let times = [];
  let at = 0;
  const next = () => (at < times.length ? (times[at] - (times[at++ - 1] ?? 0)) * SECOND : Infinity);
  return {
    first(task) {
      times = timesByTask[task] ?? [];
      at = 0;
      return next();
    },
    next,
  };
}

const overheads = ({ write, restart }) => ({ write: write * SECOND, restart: restart * SECOND });
const outcome = (end, { failures, checkpoints }) => ({ end: end / SECOND, failures, checkpoints });

export function runAlone(task, failures) {
  const tally = new ExecutionTotals();
  const copy = new OneCopy(overheads(task), scriptedGaps(failures), tally);
  return outcome(copy.run(0, task.work * SECOND, task.interval * SECOND, task.marks), tally);
}

export function runPair(task, originalFailures, mirrorFailures, mirrorStart = 0) {
  const tally = new ExecutionTotals();
  const pair = new MirroredPair(overheads(task), scriptedGaps(originalFailures), scriptedGaps(mirrorFailures), tally);
  return outcome(pair.run(0, task.work * SECOND, task.interval * SECOND, task.marks, mirrorStart * SECOND), tally);
}
