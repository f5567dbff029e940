import type { Cluster } from './cluster.ts';
import type { Stage } from './job.ts';

/**
 * A stage's ideal time is the larger of its longest task's least estimate and the time in which all nodes together
 * would do it: 1 / Σ over nodes of (cores / Σ over tasks of e). Nodes of one type differ only in the blocks that they
 * hold, so the work grows with types and blocks, and not with nodes.
 */
export class IdealTimes {
  private readonly cluster: Cluster;
  /** By node, and all 0 between calls. */
  private readonly heldMb: Float64Array;

  constructor(cluster: Cluster) {
    this.cluster = cluster;
    this.heldMb = new Float64Array(cluster.machines.length);
  }

  of({ tasks, blocks }: Stage): number {
    if (tasks.length === 0) return 0;
    const { heldMb } = this;
    const { groups, machines, copies } = this.cluster;
    const remoteSeconds = groups.map(() => 0);
    let longest = 0;
    for (const { index, demand } of tasks) {
      const { cpu, diskMb, netMb, fetchMb, blockMb } = demand;
      let least = Infinity;
      for (let group = 0; group < groups.length; group++) {
        const seconds = groups[group].machine.estimate(cpu, diskMb, netMb + fetchMb);
        remoteSeconds[group] += seconds;
        least = Math.min(least, seconds);
      }
      for (let copy = 0; copy < copies && demand.hasBlock; copy++) {
        const node = blocks[index * copies + copy];
        heldMb[node] += blockMb;
        least = Math.min(least, machines[node].estimate(cpu, diskMb, netMb + (fetchMb - blockMb)));
      }
      longest = Math.max(longest, least);
    }

    const others = groups.map(({ count }) => count);
    let rate = 0;
    for (const node of blocks) {
      if (node < 0 || heldMb[node] === 0) continue;
      const { cores, netRate, group } = machines[node];
      rate += cores / Math.max(0, remoteSeconds[group] - (cores * heldMb[node]) / netRate);
      others[group]--;
      heldMb[node] = 0;
    }
    for (const { machine } of groups) {
      if (others[machine.group] > 0) rate += (others[machine.group] * machine.cores) / remoteSeconds[machine.group];
    }
    return Math.max(longest, 1 / rate);
  }
}
