import { WARNING_SIGNALS } from './warning-signals.ts';

/** Kills a detached child, and everything that it has started. */
export function killGroup(pid: number | undefined): void {
  try {
    if (pid !== undefined) process.kill(-pid, 'SIGKILL');
  } catch {
    // The group is gone already.
  }
}

/** A process that dies of any other signal has crashed. */
export const isSentByOthers = (signal: string | null): boolean =>
  ['SIGKILL', 'SIGTERM', 'SIGINT', 'SIGHUP', ...WARNING_SIGNALS].includes(signal ?? '');

/** Shells and Croupier add a signal's number to this for an exit status. */
export const SIGNALLED = 128;
