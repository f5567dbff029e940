import type { Stream } from '../../kernel/index.ts';
import { type ClusterView, NONE } from '../policy.ts';
import { ServerSet } from './server-set.ts';

/**
 * The idle servers, at first all of them, kept so that a random one, anywhere or in a rack, is found in constant time.
 *
 * @example
 * const idle = new IdleServers(cluster, random);
 * const server = idle.takeAny(); // NONE if all are busy
 * idle.add(server); // when it has finished
 */
export class IdleServers {
  private readonly cluster: ClusterView;
  private readonly random: Stream;
  private readonly overall: ServerSet;
  private readonly counts: Int32Array;
  /** A rack's idle servers are packed at the start of its run of numbers. */
  private readonly byRack: Int32Array;
  private readonly positions: Int32Array;

  constructor(cluster: ClusterView, random: Stream) {
    this.cluster = cluster;
    this.random = random;
    this.overall = new ServerSet(cluster.servers, random);
    this.counts = new Int32Array(cluster.racks).fill(cluster.rackSize);
    this.byRack = new Int32Array(cluster.servers).map((_, server) => server);
    this.positions = this.byRack.slice();
  }

  countIn(rack: number): number {
    return this.counts[rack];
  }

  add(server: number): void {
    const rack = this.cluster.rackOf(server);
    const position = rack * this.cluster.rackSize + this.counts[rack]++;
    this.byRack[position] = server;
    this.positions[server] = position;
    this.overall.add(server);
  }

  /** Removes and returns this idle server. */
  take(server: number): number {
    this.removeFromRack(server);
    return this.overall.take(server);
  }

  /** Removes and returns a random idle server, or returns NONE. */
  takeAny(): number {
    const server = this.overall.takeAny();
    if (server !== NONE) this.removeFromRack(server);
    return server;
  }

  /** Removes and returns a random idle server of one rack, or returns NONE. */
  takeFrom(rack: number): number {
    const count = this.counts[rack];
    return count === 0 ? NONE : this.take(this.byRack[rack * this.cluster.rackSize + this.random.integer(count)]);
  }

  private removeFromRack(server: number): void {
    const { cluster, byRack, positions } = this;
    const rack = cluster.rackOf(server);
    const last = byRack[rack * cluster.rackSize + --this.counts[rack]];
    const position = positions[server];
    byRack[position] = last;
    positions[last] = position;
  }
}
