import { existsSync, readFileSync } from 'node:fs';
import { cpus, hostname } from 'node:os';
import { hashOf } from '../support/content.ts';
import type { Machine } from './shard.ts';

/** Some `Math` functions differ between platforms at only one input in a few thousand. */
const MATHS_SAMPLES = 4096;

function mathsFingerprint(): string {
  const sums = [Math.log, Math.exp, Math.sin, Math.cos, (x: number): number => x ** 1.7].map((compute) => {
    const values = Float64Array.from({ length: MATHS_SAMPLES }, (_, at) => compute((at + 1) / 317));
    return new Uint32Array(values.buffer).reduce((sum, word) => sum + word);
  });
  return hashOf(sums.join()).slice(0, 8);
}

let described: Machine | undefined;

export function thisMachine(): Machine {
  described ??= {
    host: hostname(),
    cpu: cpus()[0]?.model ?? 'unknown',
    platform: `${process.platform} ${process.arch}`,
    node: process.version,
    maths: mathsFingerprint(),
  };
  return described;
}

const SCHEDULER_STATISTICS = '/proc/thread-self/schedstat';

/** This thread's CPU time. Node 20 has no such clock, so it comes from Linux; elsewhere wall time stands in. */
export const threadCpuMs: () => number = existsSync(SCHEDULER_STATISTICS)
  ? () => Number.parseInt(readFileSync(SCHEDULER_STATISTICS, 'latin1'), 10) / 1e6
  : () => performance.now();
