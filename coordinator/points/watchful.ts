/** Runs a scenario's checks on many points. That is other people's code, in the thread that must hear Ctrl-C. */
import { setImmediate } from 'node:timers/promises';
import { createContext, runInContext } from 'node:vm';
import { codeOf } from '../../support/errors.ts';

const LONGEST_DEAFNESS_MS = 20;

export interface Watch {
  readonly signal?: AbortSignal;
  /** For one item. */
  readonly limitSeconds: number;
  onLimit(item: number): never;
}

export async function mapWatchfully<Result>(
  items: readonly number[],
  work: (item: number) => Result,
  { signal, limitSeconds, onLimit }: Watch,
): Promise<Result[]> {
  const results: Result[] = [];
  const context = createContext({
    spell(): void {
      const end = performance.now() + LONGEST_DEAFNESS_MS;
      do results.push(work(items[results.length]));
      while (results.length < items.length && performance.now() < end);
    },
  });
  while (results.length < items.length) {
    try {
      // Only a script's own watchdog can break into a loop that never ends.
      runInContext('spell()', context, {
        timeout: Math.min(2 ** 31, Math.ceil(1000 * limitSeconds)),
        breakOnSigint: true,
        displayErrors: false,
      });
    } catch (error) {
      if (codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') onLimit(items[results.length]);
      if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_INTERRUPTED') throw error;
      // The watchdog has swallowed the signal.
      if (!process.emit('SIGINT', 'SIGINT')) process.kill(process.pid, 'SIGINT');
      signal?.throwIfAborted();
      throw error;
    }
    await setImmediate();
    signal?.throwIfAborted();
  }
  return results;
}
