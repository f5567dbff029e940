import type { Stream } from '../../kernel/index.ts';
import { ROOT } from '../constants.ts';
import { type ClusterView, type Level, LOCAL, RACK, REMOTE } from '../policy.ts';
import { ArgMin, type TieBreak } from './arg-min.ts';
import { WORST_KEY } from './key.ts';
import type { LevelQueues } from './level-queues.ts';
import { ServerTree } from './server-tree.ts';

/**
 * Gives a task to the server with the least PANDAS score, out of all M, in O(replicas + log M) steps as a rule.
 *
 * The candidates are the replicas, the best rack-local score in each replica's rack, and the best remote score
 * anywhere. That covers every server at its true level, and some at a wrong one too: the replicas as rack-local, and
 * their racks as remote. If a true candidate is drawn, it is a uniform pick among the true winners. If a false one is
 * drawn, the draw is repeated with that one hidden.
 *
 * The trees hold lower bounds. A score that falls is written at once, but one that rises may stay as it was until its
 * server is drawn; it is then corrected and the draw repeated. The pick is still uniform among the true winners, and a
 * score that is too high to win costs nothing as it goes up and down, which is the case for most remote ones.
 */
export class ScoreSearch {
  private readonly cluster: ClusterView;
  private readonly queues: LevelQueues;
  /** Candidates are numbered: servers, then racks, then the whole cluster. */
  private readonly argMin: ArgMin;
  private readonly prefersClosest: boolean;
  private readonly rackScores: ServerTree;
  private readonly remoteScores: ServerTree;
  /** The task's level on the server that was drawn last. */
  private drawnLevel: Level = LOCAL;

  constructor(cluster: ClusterView, queues: LevelQueues, random: Stream, tieBreak: TieBreak) {
    this.cluster = cluster;
    this.queues = queues;
    this.argMin = new ArgMin(cluster.servers + cluster.racks + 1, random, tieBreak);
    this.prefersClosest = tieBreak === 'closest';
    this.rackScores = new ServerTree(cluster, 'racks', 0);
    this.remoteScores = new ServerTree(cluster, 'cluster', 0);
  }

  /** To be called whenever a server's scores may have fallen. */
  update(server: number): void {
    this.rackScores.lower(server, this.queues.scoreKey(server, RACK));
    this.remoteScores.lower(server, this.queues.scoreKey(server, REMOTE));
  }

  /** Assigns the task. Returns its server if it can start now, and otherwise NONE. */
  route(task: number): number {
    const { cluster, queues } = this;
    if (this.prefersClosest) {
      // An idle replica has the least score and level there are, and replicas come in random order.
      for (let index = 0; index < cluster.replicas; index++) {
        const replica = cluster.replica(task, index);
        if (cluster.isIdle(replica)) return queues.assign(task, replica, LOCAL);
      }
    }
    const server = this.draw(task);
    const startsOn = queues.assign(task, server, this.drawnLevel);
    // The winner's old scores would soon be drawn again.
    this.rackScores.set(server, queues.scoreKey(server, RACK));
    if (this.drawnLevel === REMOTE) this.remoteScores.set(server, queues.scoreKey(server, REMOTE));
    return startsOn;
  }

  private draw(task: number): number {
    const { cluster, rackScores, remoteScores } = this;
    for (;;) {
      const winner = this.drawCandidate(task);
      const rack = winner - cluster.servers;
      if (rack < 0) {
        this.drawnLevel = LOCAL;
        return winner;
      }
      const level = rack < cluster.racks ? RACK : REMOTE;
      const tree = level === RACK ? rackScores : remoteScores;
      const top = level === RACK ? tree.rackNode(rack) : ROOT;
      const server = tree.select(top, this.argMin.ticket);
      const key = this.queues.scoreKey(server, level);
      if (key === tree.key(top)) {
        this.drawnLevel = level;
        return cluster.level(task, server) === level ? server : this.drawWithout(task, server, level);
      }
      tree.set(server, key);
    }
  }

  private drawCandidate(task: number): number {
    const { cluster, argMin, queues, rackScores, remoteScores } = this;
    const { servers, replicas } = cluster;
    for (let index = 0; index < replicas; index++) {
      const replica = cluster.replica(task, index);
      const rack = cluster.rackOf(replica);
      const node = rackScores.rackNode(rack);
      argMin.enter(replica, queues.scoreKey(replica, LOCAL), LOCAL, 1);
      argMin.enter(servers + rack, rackScores.key(node), RACK, rackScores.ties(node));
    }
    argMin.enter(servers + cluster.racks, remoteScores.key(ROOT), REMOTE, remoteScores.ties(ROOT));
    return argMin.draw();
  }

  /** Hides a false candidate for one draw: a replica from the rack-local scores, or its rack from the remote ones. */
  private drawWithout(task: number, server: number, falseLevel: Level): number {
    const { rackScores, remoteScores } = this;
    const rack = this.cluster.rackOf(server);
    if (falseLevel === RACK) rackScores.set(server, WORST_KEY);
    else remoteScores.hideRack(rack);
    const winner = this.draw(task);
    if (falseLevel === RACK) rackScores.set(server, this.queues.scoreKey(server, RACK));
    else remoteScores.showRack(rack);
    return winner;
  }
}
