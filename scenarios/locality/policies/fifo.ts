import { localityPolicy, NONE, type Policy, type PolicyContext } from '../policy.ts';
import { ServerSet } from '../structures/server-set.ts';
import { TaskQueues } from '../structures/task-queues.ts';

const CENTRAL = 0;

/** One central queue, with no regard for where the data is. */
class Fifo implements Policy {
  private readonly idle: ServerSet;
  private readonly queues = new TaskQueues(1);

  constructor({ cluster, random }: PolicyContext) {
    this.idle = new ServerSet(cluster.servers, random);
  }

  arrived(task: number): number {
    const server = this.idle.takeAny();
    if (server === NONE) this.queues.push(CENTRAL, task);
    return server;
  }

  finished(server: number): number {
    const task = this.queues.shift(CENTRAL);
    if (task === NONE) this.idle.add(server);
    return task;
  }
}

/**
 * One central queue that ignores where the data is.
 *
 * @example const inner = fifo.create(context); // in the create of a policy that builds on it
 */
export const fifo = localityPolicy.define({ name: 'fifo', create: (context) => new Fifo(context) });
