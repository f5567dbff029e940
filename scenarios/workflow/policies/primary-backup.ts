import { every } from '../../engines/checkpointing/index.ts';
import type { Plan } from '../plan.ts';
import { type SecondCopies, workflowPolicy } from './policy.ts';
import { Spares } from './spares.ts';

/** A backup starts as late as the deadline allows, and at the latest when its original should have ended. */
export function backupLags({ work, slack, deadline, idealMakespan }: Plan): Float64Array {
  return work.map((length, task) => Math.min(length, slack.total[task] + Math.max(0, deadline - idealMakespan)));
}

function placeBackups(plan: Plan): SecondCopies {
  const lag = backupLags(plan);
  const spares = new Spares(lag.length);
  const processor = new Int32Array(lag.length);
  for (const task of plan.dispatchOrder) {
    const spare = spares.lowestFree(plan.start[task] + lag[task]);
    spares.bookUntil(spare, plan.finish[task] + lag[task]);
    processor[task] = plan.processors + spare;
  }
  return { kind: 'backup', processor, lag };
}

/**
 * No checkpoints, and a backup for every task on a spare processor. After FASTER (Zhu et al. 2016); the exact rule is
 * this project's.
 *
 * @example const inner = primaryBackup.create(context); // in the create of a policy that builds on it
 */
export const primaryBackup = workflowPolicy.define({
  name: 'primary-backup',
  create: () => ({ marks: every(Infinity), secondCopies: placeBackups }),
});
