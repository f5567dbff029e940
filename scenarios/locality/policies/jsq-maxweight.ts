import type { Stream } from '../../kernel/index.ts';
import {
  type ClusterView,
  type Level,
  LOCAL,
  localityPolicy,
  NONE,
  type Policy,
  type PolicyContext,
  RACK,
  REMOTE,
} from '../policy.ts';
import { IdleServers } from '../structures/idle-servers.ts';
import { QueueRanking } from '../structures/queue-ranking.ts';
import { ReplicaQueues } from '../structures/replica-queues.ts';

/** Shortest-queue routing. A server serves the queue with the greatest length × believed rate (Wang et al. 2016). */
class JsqMaxWeight implements Policy {
  private readonly cluster: ClusterView;
  private readonly random: Stream;
  private readonly idle: IdleServers;
  private readonly queues: ReplicaQueues;
  private readonly byRack: QueueRanking;
  private readonly prefersClosest: boolean;
  /** What another server's running task adds to the length of its queue. */
  private readonly running: number;

  constructor({ cluster, random, params }: PolicyContext) {
    this.cluster = cluster;
    this.random = random;
    this.idle = new IdleServers(cluster, random);
    this.queues = new ReplicaQueues(cluster);
    this.byRack = new QueueRanking(cluster.racks, cluster.rackSize);
    this.prefersClosest = params.tieBreak === 'closest';
    this.running = params.countRunning ? 1 : 0;
  }

  arrived(task: number): number {
    const { cluster, idle, queues } = this;
    const replica = queues.shortestReplica(task);
    if (cluster.isIdle(replica)) return idle.take(replica);
    const rack = cluster.rackOf(replica);
    const other = idle.countIn(rack) > 0 ? idle.takeFrom(rack) : idle.takeAny();
    if (other !== NONE) return other;
    queues.push(replica, task);
    this.byRack.grown(rack, replica, queues.waitingAt(replica));
    return NONE;
  }

  finished(server: number): number {
    const { queues } = this;
    if (queues.maxWaiting() === 0) {
      this.idle.add(server);
      return NONE;
    }
    const queue = this.heaviestQueue(server);
    const task = queues.shift(queue);
    this.byRack.shrunk(this.cluster.rackOf(queue), queue, queues.waitingAt(queue));
    return task;
  }

  private heaviestQueue(server: number): number {
    const rack = this.cluster.rackOf(server);
    const own = this.queues.waitingAt(server);
    const near = this.maxWaitingBeside(server, rack);
    const far = this.maxWaitingOutside(rack);
    const ownWeight = this.weight(server, LOCAL, own);
    const nearWeight = near === 0 ? 0 : this.weight(server, RACK, near + this.running);
    const farWeight = far === 0 ? 0 : this.weight(server, REMOTE, far + this.running);
    const greatest = Math.max(ownWeight, nearWeight, farWeight);

    // The queues that tie for the greatest weight are counted off from the nearest.
    const ownTies = Number(ownWeight === greatest);
    const nearTies = nearWeight === greatest ? this.byRack.reaching(rack, near) - Number(own >= near) : 0;
    const farTies = farWeight === greatest ? this.reachingOutside(rack, far) : 0;
    const drawn = this.prefersClosest ? 0 : this.random.integer(ownTies + nearTies + farTies);
    if (drawn < ownTies) return server;
    return drawn < ownTies + nearTies ? this.anyBeside(server, rack, near) : this.anyOutside(rack, far);
  }

  /** In single precision, so that weights which differ only by rounding errors tie. */
  private weight(server: number, level: Level, length: number): number {
    return Math.fround(length * this.cluster.believedRate(server, level));
  }

  /** The longest queue among the other servers of the rack. */
  private maxWaitingBeside(server: number, rack: number): number {
    const rank = Number(this.byRack.at(rack, 0) === server);
    return rank < this.cluster.rackSize ? this.queues.waitingAt(this.byRack.at(rack, rank)) : 0;
  }

  /** The longest queue in the other racks: as a rule the longest of all, and otherwise found by bisection. */
  private maxWaitingOutside(rack: number): number {
    let reached = 0;
    let bound = this.queues.maxWaiting();
    for (let length = bound; reached < bound; length = (reached + bound + 1) >> 1) {
      if (this.reachingOutside(rack, length) > 0) reached = length;
      else bound = length - 1;
    }
    return reached;
  }

  private reachingOutside(rack: number, length: number): number {
    return this.queues.reaching(length) - this.byRack.reaching(rack, length);
  }

  private anyBeside(server: number, rack: number, length: number): number {
    for (;;) {
      const queue = this.byRack.at(rack, this.random.integer(this.byRack.reaching(rack, length)));
      if (queue !== server) return queue;
    }
  }

  private anyOutside(rack: number, length: number): number {
    for (;;) {
      const queue = this.queues.anyReaching(length, this.random);
      if (this.cluster.rackOf(queue) !== rack) return queue;
    }
  }
}

/**
 * Join the shortest queue, and serve the queue with the greatest length × believed rate (Wang et al. 2016).
 *
 * @example const inner = jsqMaxWeight.create(context); // in the create of a policy that builds on it
 */
export const jsqMaxWeight = localityPolicy.define({
  name: 'jsq-maxweight',
  create: (context) => new JsqMaxWeight(context),
});
