import { IndexLists } from './index-lists.ts';
import { LowestLevel } from './lowest-level.ts';
import type { Network } from './network.ts';

export const PACKET = 0;
export const CIRCUIT = 1;
export type Path = typeof PACKET | typeof CIRCUIT;

// A lane is one rack's packet link or circuit port in one direction: 4 × rack + (INCOMING or 0) + path.
// Two lanes that differ in the last bit share an edge.
const LANES_PER_RACK = 4;
const INCOMING = 2;

/**
 * Max-min fair rates by progressive filling, for groups of flows
 * that have the same racks, path and cap. A solution takes time in proportion to the groups, however many flows they hold.
 */
export class FairShares {
  /** The rate of each flow of a group, as of the last `solve`. */
  readonly rate: Float64Array;
  /** The sum of all rates on each path. */
  readonly carried = new Float64Array(2);

  private readonly network: Network;
  private readonly lanes: number;
  private groups = 0;
  private highestGroup = 0;
  private readonly flows: Int32Array;
  private readonly outLane: Int32Array;
  private readonly inLane: Int32Array;
  private readonly width: Int32Array;
  private readonly senders: IndexLists;
  private readonly receivers: IndexLists;
  private readonly byWidth: IndexLists;
  /** Those that some group has, in ascending order. */
  private readonly widths: number[] = [];
  private readonly flowsOnLane: Int32Array;

  // The state of one solution.
  private readonly frozen: Uint8Array;
  private readonly rising: Int32Array;
  private readonly used: Float64Array;
  private readonly bottlenecks: LowestLevel;

  /** Groups are numbered from 0 to `capacity` − 1. */
  constructor(network: Network, capacity: number) {
    this.network = network;
    this.lanes = LANES_PER_RACK * network.racks;
    this.rate = new Float64Array(capacity);
    this.flows = new Int32Array(capacity);
    this.outLane = new Int32Array(capacity);
    this.inLane = new Int32Array(capacity);
    this.width = new Int32Array(capacity);
    this.senders = new IndexLists(this.lanes, capacity);
    this.receivers = new IndexLists(this.lanes, capacity);
    this.byWidth = new IndexLists(network.hostsPerRack + 1, capacity);
    this.flowsOnLane = new Int32Array(this.lanes);
    this.frozen = new Uint8Array(capacity);
    this.rising = new Int32Array(this.lanes);
    this.used = new Float64Array(this.lanes);
    this.bottlenecks = new LowestLevel(this.lanes);
  }

  join(group: number, src: number, dst: number, width: number, path: Path, flows: number): void {
    this.outLane[group] = LANES_PER_RACK * src + path;
    this.inLane[group] = LANES_PER_RACK * dst + INCOMING + path;
    // A cap above the edge's rate never binds.
    this.width[group] = Math.min(width, this.network.hostsPerRack);
    this.senders.add(this.outLane[group], group);
    this.receivers.add(this.inLane[group], group);
    this.byWidth.add(this.width[group], group);
    if (this.byWidth.of(this.width[group]).length === 1) {
      this.widths.splice(this.widths.findLastIndex((other) => other < this.width[group]) + 1, 0, this.width[group]);
    }
    this.groups++;
    this.highestGroup = Math.max(this.highestGroup, group);
    this.resize(group, flows);
  }

  resize(group: number, flows: number): void {
    const change = flows - this.flows[group];
    this.flows[group] = flows;
    this.flowsOnLane[this.outLane[group]] += change;
    this.flowsOnLane[this.inLane[group]] += change;
  }

  leave(group: number): void {
    this.resize(group, 0);
    this.rate[group] = 0;
    this.senders.remove(this.outLane[group], group);
    this.receivers.remove(this.inLane[group], group);
    this.byWidth.remove(this.width[group], group);
    if (this.byWidth.of(this.width[group]).length === 0) this.widths.splice(this.widths.indexOf(this.width[group]), 1);
    this.groups--;
  }

  solve(): void {
    const { bottlenecks, widths, network } = this;
    this.start();
    for (let left = this.groups, capped = 0; left > 0; ) {
      const lane = bottlenecks.lowest;
      const cap = widths[capped] * network.hostRate;
      if (cap <= bottlenecks.levels[lane]) {
        left -= this.freeze(this.byWidth.of(widths[capped++]), cap);
        continue;
      }
      // Freezing flows only raises the level at which other lanes fill, so a lane's level is corrected only when it becomes the lowest.
      const level = this.fullAt(lane);
      if (level > bottlenecks.levels[lane]) bottlenecks.set(lane, level);
      else {
        left -= this.freeze((lane & INCOMING ? this.receivers : this.senders).of(lane), level);
        bottlenecks.set(lane, Infinity);
      }
    }
    this.sumCarried();
  }

  private start(): void {
    const { bottlenecks, lanes } = this;
    this.frozen.fill(0, 0, this.highestGroup + 1);
    this.used.fill(0);
    this.rising.set(this.flowsOnLane);
    for (let lane = 0; lane < lanes; lane++) bottlenecks.levels[lane] = this.fullAt(lane);
    bottlenecks.rank();
  }

  /** The rate of the rising flows at which a lane, or the edge behind it, is full. */
  private fullAt(lane: number): number {
    const { used, rising, network } = this;
    if (rising[lane] === 0) return Infinity;
    const own = ((lane & CIRCUIT ? network.circuitRate : network.packetRate) - used[lane]) / rising[lane];
    const edge = (network.edgeRate - used[lane] - used[lane ^ 1]) / (rising[lane] + rising[lane ^ 1]);
    return Math.min(own, edge);
  }

  /** Fixes the rate of those of `groups` that are still rising, and counts them. */
  private freeze(groups: readonly number[], level: number): number {
    const { frozen, rate, flows, outLane, inLane, rising, used } = this;
    let count = 0;
    for (let at = 0; at < groups.length; at++) {
      const group = groups[at];
      if (frozen[group] === 1) continue;
      frozen[group] = 1;
      rate[group] = level;
      const size = flows[group];
      const from = outLane[group];
      const to = inLane[group];
      rising[from] -= size;
      rising[to] -= size;
      used[from] += size * level;
      used[to] += size * level;
      count++;
    }
    return count;
  }

  private sumCarried(): void {
    const { used, carried, lanes } = this;
    carried[PACKET] = 0;
    carried[CIRCUIT] = 0;
    for (let lane = 0; lane < lanes; lane += LANES_PER_RACK) {
      carried[PACKET] += used[lane + PACKET];
      carried[CIRCUIT] += used[lane + CIRCUIT];
    }
  }
}
