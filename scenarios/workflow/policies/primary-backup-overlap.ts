import { every } from '../../engines/checkpointing/index.ts';
import type { Plan } from '../plan.ts';
import { type SecondCopies, workflowPolicy } from './policy.ts';
import { backupLags } from './primary-backup.ts';
import { Spares } from './spares.ts';

function placeBackups(plan: Plan): SecondCopies {
  const lag = backupLags(plan);
  const allBookings = new Spares(lag.length);
  const activeBookings = new Spares(lag.length);
  // For the originals of each processor: when their passive backups' bookings end, by spare.
  const passiveEnds = Array.from({ length: plan.processors }, () => new Map<number, number>());
  const processor = new Int32Array(lag.length);
  for (const task of plan.dispatchOrder) {
    const start = plan.start[task] + lag[task];
    const end = plan.finish[task] + lag[task];
    let spare: number;
    if (lag[task] < plan.work[task]) {
      spare = allBookings.lowestFree(start);
      activeBookings.bookUntil(spare, end);
    } else {
      const siblings = passiveEnds[plan.processor[task]];
      spare = activeBookings.lowestFree(start);
      while ((siblings.get(spare) ?? 0) > start) spare = activeBookings.lowestFree(start, spare + 1);
      siblings.set(spare, end);
    }
    allBookings.bookUntil(spare, end);
    processor[task] = plan.processors + spare;
  }
  return { kind: 'backup', processor, lag };
}

/**
 * Like `primary-backup`, but passive backups may overlap if their originals are on different processors, on the bet
 * that only one of those fails. After eFRD (Qin and Jiang 2006); the exact rule is this project's.
 */
export const primaryBackupOverlap = workflowPolicy.define({
  name: 'primary-backup-overlap',
  create: () => ({ marks: every(Infinity), secondCopies: placeBackups }),
});
