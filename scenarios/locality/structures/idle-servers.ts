import type { Stream } from '../../kernel/index.ts';
import { type ClusterView, NONE } from '../policy.ts';

/** Sets of servers, one for each run of `groupSize` numbers. A group's members are packed at the start of its run. */
class Groups {
  readonly sizes: Int32Array;
  private readonly groupSize: number;
  private readonly members: Int32Array;
  private readonly positions: Int32Array;

  constructor(groups: number, groupSize: number) {
    this.groupSize = groupSize;
    this.sizes = new Int32Array(groups).fill(groupSize);
    this.members = new Int32Array(groups * groupSize).map((_, server) => server);
    this.positions = this.members.slice();
  }

  member(group: number, rank: number): number {
    return this.members[group * this.groupSize + rank];
  }

  add(group: number, server: number): void {
    const position = group * this.groupSize + this.sizes[group]++;
    this.members[position] = server;
    this.positions[server] = position;
  }

  remove(group: number, server: number): void {
    const last = this.member(group, --this.sizes[group]);
    const position = this.positions[server];
    this.members[position] = last;
    this.positions[last] = position;
  }
}

/** The idle servers, at first all of them, kept so that a random one is found in constant time. */
export class IdleServers {
  private readonly cluster: ClusterView;
  private readonly random: Stream;
  private readonly overall: Groups;
  private readonly byRack: Groups;

  constructor(cluster: ClusterView, random: Stream) {
    this.cluster = cluster;
    this.random = random;
    this.overall = new Groups(1, cluster.servers);
    this.byRack = new Groups(cluster.racks, cluster.rackSize);
  }

  countIn(rack: number): number {
    return this.byRack.sizes[rack];
  }

  add(server: number): void {
    this.overall.add(0, server);
    this.byRack.add(this.cluster.rackOf(server), server);
  }

  /** Removes and returns this idle server. */
  take(server: number): number {
    this.overall.remove(0, server);
    this.byRack.remove(this.cluster.rackOf(server), server);
    return server;
  }

  /** Removes and returns a random idle server, or returns NONE. */
  takeAny(): number {
    const count = this.overall.sizes[0];
    return count === 0 ? NONE : this.take(this.overall.member(0, this.random.integer(count)));
  }

  /** Removes and returns a random idle server of one rack, or returns NONE. */
  takeFrom(rack: number): number {
    const count = this.countIn(rack);
    return count === 0 ? NONE : this.take(this.byRack.member(rack, this.random.integer(count)));
  }
}
