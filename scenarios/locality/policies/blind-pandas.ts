import type { Stream } from '../../kernel/index.ts';
import { type ClusterView, LEVELS, type Level, localityPolicy, type Policy, type PolicyContext } from '../policy.ts';
import { LevelQueues } from '../structures/level-queues.ts';
import { ScoreSearch } from '../structures/score-search.ts';

/**
 * Balanced-PANDAS that learns its rates, simplified from Blind GB-PANDAS (Yekkehkhany and Nagi 2020). After n tasks of
 * one level that ran for T in all, a server's rate at that level is taken to be (1 + n) / (1 + T). Task i is routed at
 * random with probability `exploration` × servers / i, so that every estimate goes on being tested.
 */
class BlindPandas implements Policy {
  private readonly cluster: ClusterView;
  private readonly random: Stream;
  private readonly exploration: number;
  private readonly queues: LevelQueues;
  private readonly search: ScoreSearch;
  private readonly tasksRun: Int32Array;
  private readonly timeSpent: Float64Array;
  private arrivals = 0;

  constructor({ cluster, random, params }: PolicyContext) {
    this.cluster = cluster;
    this.random = random;
    this.exploration = params.exploration;
    this.queues = new LevelQueues(cluster, 1);
    this.search = new ScoreSearch(cluster, this.queues, random, params.tieBreak);
    this.tasksRun = new Int32Array(LEVELS * cluster.servers);
    this.timeSpent = new Float64Array(LEVELS * cluster.servers);
  }

  arrived(task: number): number {
    const explores = this.random.uniform() * ++this.arrivals < this.exploration * this.cluster.servers;
    if (!explores) return this.search.route(task);
    const server = this.randomServer(task);
    return this.queues.assign(task, server, this.cluster.level(task, server));
  }

  finished(server: number, level: Level): number {
    const at = LEVELS * server + level;
    this.tasksRun[at]++;
    this.timeSpent[at] += this.cluster.lastRunningTime(server);
    this.queues.estimate(server, level, (1 + this.timeSpent[at]) / (1 + this.tasksRun[at]));
    const task = this.queues.advance(server, level);
    this.search.update(server);
    return task;
  }

  private randomServer(task: number): number {
    const { cluster, random } = this;
    return random.integer(2) === 0
      ? cluster.replica(task, random.integer(cluster.replicas))
      : random.integer(cluster.servers);
  }
}

/**
 * Balanced-PANDAS that learns its rates (after Yekkehkhany and Nagi 2020).
 *
 * @example const inner = blindPandas.create(context); // in the create of a policy that builds on it
 */
export const blindPandas = localityPolicy.define({
  name: 'blind-pandas',
  create: (context) => new BlindPandas(context),
});
