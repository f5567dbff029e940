import type { Machine, Position, SliceResult } from '../../workers/shard.ts';
import type { Computed } from '../store/log-writer.ts';

function advice(first: Machine | undefined, second: Machine): string {
  if (first === undefined || first.maths === second.maths) {
    return 'Take all chance from stream(), or in a command from the seed, never from the clock or the system, and keep no state between replications. A model that cannot repeat declares "deterministic: false".';
  }
  const [one, other] = [first, second].map(({ platform, node }) => `${platform} with Node ${node}`);
  return `It ran on ${one} and on ${other}, whose Math functions differ in the last digit: import ln, exp and pow from 'croupier' in their place.`;
}

/** A replication that gave two answers. `change` completes "The replication ...". */
export interface Difference extends Position {
  readonly change: string;
  readonly advice: string;
}

/** Compares a second answer with what is stored. A failure may be the machine's, and by itself proves nothing. */
export function firstMismatch(
  stored: readonly { slice: SliceResult; machine?: Machine }[],
  { slice: again, machine: againOn }: Computed,
  failureCounts: boolean,
): Difference | undefined {
  for (const { slice, machine } of stored) {
    const [failed, failedAgain] = [new Map(slice.errors), new Map(again.errors)];
    const end = Math.min(slice.from + slice.count, again.from + again.count);
    for (let replication = Math.max(slice.from, again.from); replication < end; replication++) {
      const error = failedAgain.get(replication);
      if (failed.has(replication) || (error !== undefined && !failureCounts)) continue;
      if (error !== undefined) {
        const change = `succeeded, but fails in a fresh thread: ${error.split('\n', 1)[0]}`;
        return { key: slice.key, replication, change, advice: advice(undefined, againOn) };
      }
      for (const [metric, column] of Object.entries(slice.values)) {
        const [first, second] = [column[replication - slice.from], again.values[metric][replication - again.from]];
        if (first === second) continue;
        const change = `gave ${metric} = ${first}, and ${second} when it ran again`;
        return { key: slice.key, replication, change, advice: advice(machine, againOn) };
      }
    }
  }
  return undefined;
}
