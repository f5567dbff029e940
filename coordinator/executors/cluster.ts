import { counted } from '../../analysis/wording.ts';
import { IncompleteError } from '../../workers/errors.ts';
import { parseRedisUrl } from '../../workers/redis/address.ts';
import { type PrivateRedis, startPrivateRedis, startWorker } from './children.ts';
import type { Executor } from './executor.ts';
import { QueueExecutor, type QueueSetting } from './queue.ts';

export interface ClusterSetting extends Pick<QueueSetting, 'inputs' | 'say'> {
  /** Undefined for a private server. */
  readonly url?: string;
  /** How many workers to start here. */
  readonly workers: number;
  readonly threadsEach: number;
}

/** A queue executor, together with the server and workers that it needs started and ended. */
export async function openCluster({ url, workers, threadsEach, inputs, say }: ClusterSetting): Promise<Executor> {
  const server: Partial<PrivateRedis> & { url: string } = url === undefined ? await startPrivateRedis() : { url };
  const started =
    workers === 0 ? 'workers elsewhere' : `${counted(workers, 'worker')} of ${counted(threadsEach, 'thread')}`;
  const description = `BullMQ on ${server.keeper ? 'a private' : 'a shared'} Redis, ${started}`;
  const queue = await QueueExecutor.open({ address: parseRedisUrl(server.url), inputs, description, say }).catch(
    async (error) => {
      await server.stop?.();
      throw error;
    },
  );
  const children = Array.from({ length: workers }, () => startWorker(server.url, threadsEach));

  return {
    description,
    get threads() {
      return queue.threads;
    },
    submit: (shards) => queue.submit(shards),
    async collect() {
      // On a shared server other workers may carry on, but nobody else can reach a private one.
      if (server.keeper?.exited) throw new IncompleteError('The private Redis has stopped.');
      if (server.keeper && children.every(({ exited }) => exited))
        throw new IncompleteError('Every worker has stopped.');
      return queue.collect();
    },
    async close() {
      await queue.close();
      await Promise.all(children.map((child) => child.stop()));
      await server.stop?.();
    },
  };
}
