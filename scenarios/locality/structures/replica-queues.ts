import type { Stream } from '../../kernel/index.ts';
import { type ClusterView, LOCAL } from '../policy.ts';
import { Ballot } from './ballot.ts';
import { WORST_KEY } from './key.ts';
import { ServerTree } from './server-tree.ts';
import { TaskQueues } from './task-queues.ts';

/** One queue per server, for the policies that send a task to the shortest queue among its replicas. */
export class ReplicaQueues {
  /** The longest queues, by rack and overall. A queue's key is WORST_KEY less its length. */
  readonly longest: ServerTree;
  private readonly cluster: ClusterView;
  private readonly ballot: Ballot;
  private readonly queues: TaskQueues;
  private readonly lengths: Int32Array;

  constructor(cluster: ClusterView, random: Stream) {
    this.longest = new ServerTree(cluster, 'cluster', WORST_KEY);
    this.cluster = cluster;
    this.ballot = new Ballot(cluster.servers, random);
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

  /** The replica with the fewest tasks waiting or running, ties at random. */
  shortestReplica(task: number): number {
    const { cluster, ballot, lengths } = this;
    for (let index = 0; index < cluster.replicas; index++) {
      const server = cluster.replica(task, index);
      ballot.enter(server, lengths[server] + Number(!cluster.isIdle(server)), LOCAL, 1);
    }
    return ballot.draw();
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
