import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { codeOf } from '../../support/errors.ts';

/**
 * A word that stays the same while a process lives, or undefined if it is dead. On Linux it is the start time, which
 * tells the process from a later one with the same number.
 */
export function identityOf(pid: number): string | undefined {
  try {
    if (!existsSync('/proc/self/stat')) return process.kill(pid, 0) && 'running';
    const status = readFileSync(`/proc/${pid}/stat`, 'latin1');
    // These are the third field and the twenty-second; the second is a name in brackets, which may hold spaces.
    const { 0: state, 19: startTime } = status.slice(status.lastIndexOf(')') + 2).split(' ');
    // In a container with no init, a killed process lingers as a zombie.
    return state === 'Z' ? undefined : startTime;
  } catch (error) {
    return codeOf(error) === 'EPERM' ? 'running' : undefined;
  }
}

/** Containers may share a host name, yet each numbers its own processes. */
export const processSpace = (): string => (existsSync('/proc/self/ns/pid') ? readlinkSync('/proc/self/ns/pid') : 'all');
