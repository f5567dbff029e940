import type { Stream } from '../../kernel/index.ts';
import {
  type ClusterView,
  type Level,
  LOCAL,
  localityPolicy,
  type Policy,
  type PolicyContext,
  RACK,
  REMOTE,
} from '../policy.ts';
import { ArgMin } from '../structures/arg-min.ts';
import { LevelQueues } from '../structures/level-queues.ts';

/** Balanced-PANDAS with the power of d choices: it scores the replicas and a few samples (Moaddeli et al. 2019). */
class PandasPod implements Policy {
  private readonly cluster: ClusterView;
  private readonly random: Stream;
  private readonly rackProbes: number;
  private readonly clusterProbes: number;
  private readonly queues: LevelQueues;
  private readonly argMin: ArgMin;

  constructor({ cluster, random, params }: PolicyContext) {
    this.cluster = cluster;
    this.random = random;
    this.rackProbes = params.rackProbes;
    this.clusterProbes = params.clusterProbes;
    this.queues = new LevelQueues(cluster);
    this.argMin = new ArgMin(cluster.servers, random, params.tieBreak);
  }

  arrived(task: number): number {
    const { cluster, queues, argMin } = this;
    for (let index = 0; index < cluster.replicas; index++) {
      const server = cluster.replica(task, index);
      argMin.enter(server, queues.scoreKey(server, LOCAL), LOCAL, 1);
    }
    // No score is below 0, so probing is pointless if an idle replica is sure to win.
    if (argMin.admits(0, RACK)) {
      this.probeRacks(task);
      this.probeCluster(task);
    }
    const server = argMin.draw();
    return queues.assign(task, server, cluster.level(task, server));
  }

  finished(server: number, level: Level): number {
    return this.queues.advance(server, level);
  }

  /** One draw picks both a replica and a server of its rack. */
  private probeRacks(task: number): void {
    const { cluster, queues, argMin, random } = this;
    const { rackSize } = cluster;
    for (let left = this.rackProbes; left > 0; left--) {
      const drawn = random.integer(cluster.replicas * rackSize);
      const index = (drawn / rackSize) | 0;
      const server = drawn + (cluster.rackOf(cluster.replica(task, index)) - index) * rackSize;
      if (queues.scoreKey(server, RACK) <= argMin.bestKey) this.enter(task, server);
    }
  }

  /** Most probes lose at either level, which saves finding out theirs. */
  private probeCluster(task: number): void {
    const { queues, argMin, random } = this;
    const { servers } = this.cluster;
    for (let left = this.clusterProbes; left > 0; left--) {
      const server = random.integer(servers);
      const { bestKey } = argMin;
      if (queues.scoreKey(server, RACK) <= bestKey || queues.scoreKey(server, REMOTE) <= bestKey)
        this.enter(task, server);
    }
  }

  private enter(task: number, server: number): void {
    const level = this.cluster.level(task, server);
    this.argMin.enter(server, this.queues.scoreKey(server, level), level, 1);
  }
}

/**
 * Balanced-PANDAS with the power of d choices (Moaddeli et al. 2019).
 *
 * @example const inner = pandasPod.create(context); // in the create of a policy that builds on it
 */
export const pandasPod = localityPolicy.define({ name: 'pandas-pod', create: (context) => new PandasPod(context) });
