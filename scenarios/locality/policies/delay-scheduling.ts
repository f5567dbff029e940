import { type ClusterView, localityPolicy, NONE, type Policy, type PolicyContext, RACK } from '../policy.ts';
import { ArgMin } from '../structures/arg-min.ts';
import { IdleServers } from '../structures/idle-servers.ts';
import { WaitingLists } from '../structures/waiting-lists.ts';

const RACK_TIMER = 0;

/**
 * A task waits for a local server, and with age accepts its racks and then any server (after Zaharia et al. 2010).
 *
 * It stands in the list of every place that it accepts. The lists are numbered: servers, then racks, then the whole
 * cluster. A server looks at a wider list only when the narrower ones are empty, so it meets each task at its true
 * level; and no server that a waiting task already accepts can be idle.
 */
class DelayScheduling implements Policy {
  readonly timers: readonly number[];
  private readonly cluster: ClusterView;
  private readonly idle: IdleServers;
  private readonly argMin: ArgMin;
  private readonly lists: WaitingLists;
  private readonly anywhere: number;

  constructor({ cluster, random, params }: PolicyContext) {
    this.timers = [params.rackDelay, params.remoteDelay];
    this.cluster = cluster;
    this.idle = new IdleServers(cluster, random);
    this.argMin = new ArgMin(cluster.racks, random);
    this.anywhere = cluster.servers + cluster.racks;
    this.lists = new WaitingLists(this.anywhere + 1, 2 * cluster.replicas + 1);
  }

  /** Replicas come in random order, so the first idle one is a random one. */
  arrived(task: number): number {
    const { cluster } = this;
    for (let index = 0; index < cluster.replicas; index++) {
      const replica = cluster.replica(task, index);
      if (cluster.isIdle(replica)) return this.idle.take(replica);
    }
    for (let index = 0; index < cluster.replicas; index++) this.lists.push(cluster.replica(task, index), task);
    return NONE;
  }

  timerFired(task: number, timer: number): number {
    const server = timer === RACK_TIMER ? this.acceptRacks(task) : this.acceptAll(task);
    if (server !== NONE) this.lists.remove(task);
    return server;
  }

  finished(server: number): number {
    const { cluster, lists } = this;
    let task = lists.first(server);
    if (task === NONE) task = lists.first(cluster.servers + cluster.rackOf(server));
    if (task === NONE) task = lists.first(this.anywhere);
    if (task === NONE) this.idle.add(server);
    else lists.remove(task);
    return task;
  }

  private acceptRacks(task: number): number {
    const { cluster, idle, argMin } = this;
    for (let index = 0; index < cluster.replicas; index++) {
      const rack = cluster.rackOf(cluster.replica(task, index));
      if (idle.countIn(rack) > 0) argMin.enter(rack, 0, RACK, idle.countIn(rack));
    }
    const rack = argMin.draw();
    if (rack !== NONE) return idle.takeFrom(rack);
    for (let index = 0; index < cluster.replicas; index++) {
      this.lists.push(cluster.servers + cluster.rackOf(cluster.replica(task, index)), task);
    }
    return NONE;
  }

  private acceptAll(task: number): number {
    const server = this.idle.takeAny();
    if (server === NONE) this.lists.push(this.anywhere, task);
    return server;
  }
}

/**
 * A task waits for a local server, and with age accepts its racks and then any server (after Zaharia et al. 2010).
 *
 * @example const inner = delayScheduling.create(context); // in the create of a policy that builds on it
 */
export const delayScheduling = localityPolicy.define({
  name: 'delay-scheduling',
  create: (context) => new DelayScheduling(context),
});
