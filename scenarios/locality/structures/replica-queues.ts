import type { Stream } from '../../kernel/index.ts';
import { type ClusterView, NONE } from '../policy.ts';
import { WORST_KEY } from './key.ts';
import { QueueRanking } from './queue-ranking.ts';
import { TaskQueues } from './task-queues.ts';

/**
 * One queue per server, for the policies that send a task to the shortest queue among its replicas. They
 * leave no server idle while a task waits, so an idle server's queue is empty.
 */
export class ReplicaQueues {
  private readonly cluster: ClusterView;
  private readonly queues: TaskQueues;
  private readonly lengths: Int32Array;
  /** The whole cluster is its group 0. */
  private readonly ranking: QueueRanking;

  constructor(cluster: ClusterView) {
    this.cluster = cluster;
    this.queues = new TaskQueues(cluster.servers);
    this.lengths = new Int32Array(cluster.servers);
    this.ranking = new QueueRanking(1, cluster.servers);
  }

  waitingAt(server: number): number {
    return this.lengths[server];
  }

  /** The length of the longest queue. */
  maxWaiting(): number {
    return this.lengths[this.ranking.at(0, 0)];
  }

  /** How many queues have at least this length, which is 1 or more. */
  reaching(length: number): number {
    return this.ranking.reaching(0, length);
  }

  /** A random one of those queues. There must be one. */
  anyReaching(length: number, random: Stream): number {
    return this.ranking.at(0, random.integer(this.reaching(length)));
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
    this.ranking.grown(0, server, ++this.lengths[server]);
  }

  /** Removes and returns the head of a queue that is not empty. */
  shift(server: number): number {
    this.ranking.shrunk(0, server, --this.lengths[server]);
    return this.queues.shift(server);
  }
}
