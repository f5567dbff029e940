import { availableParallelism } from 'node:os';
import { InputError } from '../../workers/errors.ts';
import { parseRedisUrl } from '../../workers/redis/address.ts';
import type { LoadedStudy } from '../study/load-study.ts';
import type { Executor } from './executor.ts';

/** With none of these, shards run on a thread for each core of this process. */
export interface ExecutorOptions {
  /** Threads in this process or, with `workers`, in each worker. */
  readonly threads?: number;
  /** Worker processes to start here. Without `redis`, they get a private server. */
  readonly workers?: number;
  /** The URL of a Redis that `croupier worker` processes serve. */
  readonly redis?: string;
}

/** Refuses options that cannot work, and returns the function that starts the executor. Each loads only if used. */
export function chooseExecutor(
  { threads, workers, redis }: ExecutorOptions,
  { scenario, contents }: LoadedStudy,
  say: (message: string) => void,
): () => Promise<Executor> {
  if (workers === undefined && redis === undefined) {
    return async () => new (await import('./local.ts')).LocalExecutor(threads ?? availableParallelism(), contents);
  }
  if (redis !== undefined) parseRedisUrl(redis);
  if (!scenario.builtIn) {
    throw new InputError(
      `Workers run only built-in scenarios, and ${scenario.definition.name} is your own. Run it on threads, with --threads N in place of --workers, --redis or CROUPIER_REDIS_URL.`,
    );
  }
  if (workers === undefined && threads !== undefined) {
    throw new InputError(
      'With --redis, the threads are those of the workers. Give --threads to "croupier worker", or add --workers N to start some here.',
    );
  }
  const setting = {
    url: redis,
    workers: workers ?? 0,
    threadsEach: threads ?? Math.max(1, Math.floor(availableParallelism() / (workers ?? 1))),
    inputs: new Map([...contents].filter(([hash]) => hash !== scenario.bundle.hash)),
    say,
  };
  return async () => (await import('./cluster.ts')).openCluster(setting);
}
