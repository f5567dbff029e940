import { type ClusterView, NONE } from '../policy.ts';
import { WORST_KEY } from './key.ts';
import { ServerTree } from './server-tree.ts';
import { TaskQueues } from './task-queues.ts';

/**
 * One queue per server, for the policies that send a task to the shortest queue among its replicas. They let no server
 * rest while a task waits, so an idle server's queue is empty.
 */
export class ReplicaQueues {
  /** The longest queues, by rack and overall. A queue's key is WORST_KEY less its length. */
  readonly longest: ServerTree;
  private readonly cluster: ClusterView;
  private readonly queues: TaskQueues;
  private readonly lengths: Int32Array;

  constructor(cluster: ClusterView) {
    this.longest = new ServerTree(cluster, 'cluster', WORST_KEY);
    this.cluster = cluster;
    this.queues = new TaskQueues(cluster.servers);
    this.lengths = new Int32Array(cluster.servers);
  }

  waitingAt(server: number): number {
    return this.lengths[server];
  }

  /** The length of the longest queue below a node of `longest`. */
  mostWaiting(node: number): number {
    return WORST_KEY - this.longest.key(node);
  }

  /** The replica with the fewest tasks waiting or running. Their order is random, so the first breaks a tie fairly. */
  shortestReplica(task: number): number {
    const { cluster, lengths } = this;
    let shortest = NONE;
    let least = WORST_KEY;
    for (let index = 0; index < cluster.replicas; index++) {
      const server = cluster.replica(task, index);
      if (cluster.isIdle(server)) return server;
      if (lengths[server] < least) {
        least = lengths[server];
        shortest = server;
      }
    }
    return shortest;
  }

  push(server: number, task: number): void {
    this.queues.push(server, task);
    this.longest.set(server, WORST_KEY - ++this.lengths[server]);
  }

  /** Removes and returns the head of a queue that is not empty. */
  shift(server: number): number {
    this.longest.set(server, WORST_KEY - --this.lengths[server]);
    return this.queues.shift(server);
  }

  /** Makes a queue look empty in `longest`, until `show`. */
  hide(server: number): void {
    this.longest.set(server, WORST_KEY);
  }

  show(server: number): void {
    this.longest.set(server, WORST_KEY - this.lengths[server]);
  }
}
