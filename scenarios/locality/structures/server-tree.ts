import { ROOT } from '../constants.ts';
import type { ClusterView } from '../policy.ts';
import { WORST_KEY } from './key.ts';

function powerOfTwoFrom(least: number): number {
  let power = 1;
  while (power < least) power *= 2;
  return power;
}

/**
 * A tournament over a key of 0 or more for each server. Every node holds the least key below it and the number of
 * servers that tie for it, so a uniform pick among them takes one descent. Node n has the children 2n and 2n + 1, and
 * racks are padded to a power of two so that each is a subtree.
 */
export class ServerTree {
  private readonly rackSize: number;
  private readonly firstRack: number;
  private readonly firstLeaf: number;
  private readonly rackDepth: number;
  /** Nodes below this number have no parent that is kept up. */
  private readonly summit: number;
  private readonly leaves: Int32Array;
  /** Node n's key at 2n and its ties at 2n + 1. */
  private readonly nodes: Int32Array;

  /** With the scope `racks` there is no ROOT, which makes updates shorter. */
  constructor(cluster: ClusterView, scope: 'racks' | 'cluster', initialKey: number) {
    // At least two leaves, so that a rack's node can always be rebuilt from its children.
    const rackLeaves = powerOfTwoFrom(Math.max(cluster.rackSize, 2));
    this.rackSize = cluster.rackSize;
    this.firstRack = powerOfTwoFrom(cluster.racks);
    this.firstLeaf = this.firstRack * rackLeaves;
    this.rackDepth = 31 - Math.clz32(rackLeaves);
    this.summit = 2 * (scope === 'racks' ? this.firstRack : ROOT);
    this.leaves = new Int32Array(cluster.servers);
    this.nodes = new Int32Array(4 * this.firstLeaf);
    for (let node = ROOT; node < 2 * this.firstLeaf; node++) this.nodes[2 * node] = WORST_KEY;
    for (let server = 0; server < cluster.servers; server++) {
      this.leaves[server] = this.rackNode(cluster.rackOf(server)) * rackLeaves + (server % cluster.rackSize);
      this.set(server, initialKey);
    }
  }

  rackNode(rack: number): number {
    return this.firstRack + rack;
  }

  key(node: number): number {
    return this.nodes[2 * node];
  }

  ties(node: number): number {
    return this.nodes[2 * node + 1];
  }

  /** WORST_KEY excludes the server. */
  set(server: number, key: number): void {
    this.climb(this.leaves[server], key, 1);
  }

  /** Sets the server's key, unless it is already as low. No rack may be hidden. */
  lower(server: number, key: number): void {
    const { nodes, summit } = this;
    let at = this.leaves[server] << 1;
    if (key >= nodes[at]) return;
    for (; at >= summit && key < nodes[at]; at = (at >> 2) << 1) {
      nodes[at] = key;
      nodes[at | 1] = 1;
    }
    for (; at >= summit && key === nodes[at]; at = (at >> 2) << 1) nodes[at | 1]++;
  }

  /** Excludes a whole rack, until `showRack` or the next `set` of one of its servers. */
  hideRack(rack: number): void {
    this.climb(this.rackNode(rack), WORST_KEY, 0);
  }

  showRack(rack: number): void {
    const child = 2 * this.rackNode(rack);
    this.climb(child, this.key(child), this.ties(child));
  }

  /** Of the servers that tie for the least key below `top`, the one with this rank, from 0. */
  select(top: number, rank: number): number {
    const { nodes, firstLeaf } = this;
    const key = nodes[2 * top];
    let node = top;
    let remaining = rank;
    while (node < firstLeaf) {
      const onLeft = nodes[(node << 2) | 1] & ~((key - nodes[node << 2]) >> 31);
      const goRight = ~((remaining - onLeft) >> 31);
      remaining = (remaining - (onLeft & goRight)) | 0;
      node = ((node << 1) - goRight) | 0;
    }
    const rack = (node - firstLeaf) >> this.rackDepth;
    return rack * this.rackSize + (node - firstLeaf - (rack << this.rackDepth));
  }

  /**
   * Writes a node and replays its matches. Their outcomes are unpredictable, so this and `select` use masks in place
   * of branches: `x >> 31` is all ones if x is negative and otherwise 0.
   */
  private climb(start: number, startKey: number, startTies: number): void {
    const { nodes } = this;
    const end = this.summit << 1;
    let key = startKey | 0;
    let ties = startTies | 0;
    let at = start << 1;
    for (; at >= end; at = (at >> 2) << 1) {
      nodes[at] = key;
      nodes[at | 1] = ties;
      const lead = (nodes[at ^ 2] - key) | 0;
      const loses = lead >> 31;
      const wins = (0 - lead) >> 31;
      ties = ((ties & ~loses) + (nodes[at ^ 3] & ~wins)) | 0;
      key = (key + (lead & loses)) | 0;
    }
    nodes[at] = key;
    nodes[at | 1] = ties;
  }
}
