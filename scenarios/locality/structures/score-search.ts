import type { Stream } from '../../kernel/index.ts';
import { type ClusterView, LOCAL, NONE, RACK, REMOTE } from '../policy.ts';
import { Ballot, type TieBreak } from './ballot.ts';
import { WORST_KEY } from './key.ts';
import type { LevelQueues } from './level-queues.ts';
import { ROOT, ServerTree } from './server-tree.ts';

/**
 * Finds the server with the least PANDAS score for a task, out of all M, in O(replicas + log M) steps as a rule.
 *
 * The candidates are the replicas, the best rack-local score in each replica's rack, and the best remote score
 * anywhere. That covers every server at its true level, and some at a wrong one too: the replicas as rack-local, and
 * their racks as remote. If a true candidate is drawn, it is a uniform pick among the true winners. If a false one is
 * drawn, the draw is repeated with all false ones hidden.
 */
export class ScoreSearch {
  private readonly cluster: ClusterView;
  private readonly queues: LevelQueues;
  /** Candidates are numbered: servers, then racks, then the whole cluster. */
  private readonly ballot: Ballot;
  private readonly prefersClosest: boolean;
  private readonly rackScores: ServerTree;
  private readonly remoteScores: ServerTree;

  constructor(cluster: ClusterView, queues: LevelQueues, random: Stream, tieBreak: TieBreak) {
    this.cluster = cluster;
    this.queues = queues;
    this.ballot = new Ballot(cluster.servers + cluster.racks + 1, random, tieBreak);
    this.prefersClosest = tieBreak === 'closest';
    this.rackScores = new ServerTree(cluster, 'racks', 0);
    this.remoteScores = new ServerTree(cluster, 'cluster', 0);
  }

  /** To be called whenever a server's scores have changed. */
  update(server: number): void {
    this.rackScores.set(server, this.queues.scoreKey(server, RACK));
    this.remoteScores.set(server, this.queues.scoreKey(server, REMOTE));
  }

  best(task: number): number {
    const { cluster } = this;
    if (this.prefersClosest) {
      // An idle replica has the least score and level there are, and replicas come in random order.
      for (let index = 0; index < cluster.replicas; index++) {
        const replica = cluster.replica(task, index);
        if (cluster.isIdle(replica)) return replica;
      }
    }
    const server = this.draw(task);
    return server === NONE ? this.drawAmongTrue(task) : server;
  }

  /** Returns NONE if a false candidate wins. */
  private draw(task: number): number {
    const { cluster, ballot, rackScores, remoteScores } = this;
    const { servers } = cluster;
    const anywhere = servers + cluster.racks;
    for (let index = 0; index < cluster.replicas; index++) {
      const replica = cluster.replica(task, index);
      const rack = cluster.rackOf(replica);
      const node = rackScores.rackNode(rack);
      ballot.enter(replica, this.queues.scoreKey(replica, LOCAL), LOCAL, 1);
      ballot.enter(servers + rack, rackScores.key(node), RACK, rackScores.ties(node));
    }
    ballot.enter(anywhere, remoteScores.key(ROOT), REMOTE, remoteScores.ties(ROOT));

    const winner = ballot.draw();
    if (winner < servers) return winner;
    const level = winner === anywhere ? REMOTE : RACK;
    const server =
      level === REMOTE
        ? remoteScores.select(ROOT, ballot.ticket)
        : rackScores.select(rackScores.rackNode(winner - servers), ballot.ticket);
    return cluster.level(task, server) === level ? server : NONE;
  }

  private drawAmongTrue(task: number): number {
    const { cluster, rackScores, remoteScores } = this;
    for (let index = 0; index < cluster.replicas; index++) {
      const replica = cluster.replica(task, index);
      rackScores.set(replica, WORST_KEY);
      remoteScores.hideRack(cluster.rackOf(replica));
    }
    const server = this.draw(task);
    for (let index = 0; index < cluster.replicas; index++) {
      const replica = cluster.replica(task, index);
      rackScores.set(replica, this.queues.scoreKey(replica, RACK));
      remoteScores.showRack(cluster.rackOf(replica));
    }
    return server;
  }
}
