import { type Level, localityPolicy, type Policy, type PolicyContext } from '../policy.ts';
import { LevelQueues } from '../structures/level-queues.ts';
import { ScoreSearch } from '../structures/score-search.ts';

/**
 * A task is assigned, once and for all, to the server with the least workload ÷ believed rate (Xie, Yekkehkhany and Lu
 * 2016).
 */
class BalancedPandas implements Policy {
  private readonly queues: LevelQueues;
  private readonly search: ScoreSearch;

  constructor({ cluster, random, params }: PolicyContext) {
    this.queues = new LevelQueues(cluster);
    this.search = new ScoreSearch(cluster, this.queues, random, params.tieBreak);
  }

  arrived(task: number): number {
    return this.search.route(task);
  }

  finished(server: number, level: Level): number {
    const task = this.queues.advance(server, level);
    this.search.update(server);
    return task;
  }
}

/**
 * A task joins the queue of the server with the least workload ÷ believed rate (Xie, Yekkehkhany and Lu 2016).
 *
 * @example const inner = balancedPandas.create(context); // in the create of a policy that builds on it
 */
export const balancedPandas = localityPolicy.define({
  name: 'balanced-pandas',
  create: (context) => new BalancedPandas(context),
});
