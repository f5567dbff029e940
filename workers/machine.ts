import { existsSync, readFileSync } from 'node:fs';
import { cpus, hostname } from 'node:os';
import type { Machine } from './shard.ts';

export function thisMachine(): Machine {
  return {
    host: hostname(),
    cpu: cpus()[0]?.model ?? 'unknown',
    platform: `${process.platform} ${process.arch}`,
    node: process.version,
  };
}

const SCHEDULER_STATISTICS = '/proc/thread-self/schedstat';

/** This thread's CPU time. Node 20 has no such clock, so it comes from Linux; elsewhere wall time stands in. */
export const threadCpuMs: () => number = existsSync(SCHEDULER_STATISTICS)
  ? () => Number.parseInt(readFileSync(SCHEDULER_STATISTICS, 'latin1'), 10) / 1e6
  : () => performance.now();
