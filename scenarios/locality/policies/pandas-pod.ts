import type { Stream } from '../../kernel/index.ts';
import {
  type ClusterView,
  type Level,
  LOCAL,
  type Policy,
  type PolicyContext,
  type PolicyDefinition,
} from '../policy.ts';
import { Ballot, type TieBreak } from '../structures/ballot.ts';
import { LevelQueues } from '../structures/level-queues.ts';

interface Params {
  readonly tieBreak: TieBreak;
  readonly rackProbes: number;
  readonly clusterProbes: number;
}

/** Balanced-PANDAS with the power of d choices: it scores the replicas and a few samples (Moaddeli et al. 2019). */
class PandasPod implements Policy {
  private readonly cluster: ClusterView;
  private readonly random: Stream;
  private readonly rackProbes: number;
  private readonly probes: number;
  private readonly queues: LevelQueues;
  private readonly ballot: Ballot;

  constructor({ cluster, random, params }: PolicyContext<Params>) {
    this.cluster = cluster;
    this.random = random;
    this.rackProbes = params.rackProbes;
    this.probes = params.rackProbes + params.clusterProbes;
    this.queues = new LevelQueues(cluster);
    this.ballot = new Ballot(cluster.servers, random, params.tieBreak);
  }

  arrived(task: number): number {
    const { cluster, queues, ballot } = this;
    for (let index = 0; index < cluster.replicas; index++) {
      const server = cluster.replica(task, index);
      ballot.enter(server, queues.scoreKey(server, LOCAL), LOCAL, 1);
    }
    for (let probe = 0; probe < this.probes; probe++) {
      const server = probe < this.rackProbes ? this.sampleNear(task) : this.random.integer(cluster.servers);
      const level = cluster.level(task, server);
      ballot.enter(server, queues.scoreKey(server, level), level, 1);
    }
    return queues.assign(task, ballot.draw());
  }

  finished(server: number, level: Level): number {
    return this.queues.advance(server, level);
  }

  private sampleNear(task: number): number {
    const { cluster, random } = this;
    const rack = cluster.rackOf(cluster.replica(task, random.integer(cluster.replicas)));
    return rack * cluster.rackSize + random.integer(cluster.rackSize);
  }
}

export const pandasPod: PolicyDefinition<Params> = { name: 'pandas-pod', create: (context) => new PandasPod(context) };
