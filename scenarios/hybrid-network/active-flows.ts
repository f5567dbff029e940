import { EventHeap } from '../kernel/index.ts';
import { CIRCUIT, FairShares, PACKET, type Path } from './fair-shares.ts';
import { IndexLists } from './index-lists.ts';
import { LIMITS } from './limits.ts';
import { type Network, pairKey } from './network.ts';
import type { ActiveFlow } from './policies/policy.ts';
import type { Traffic } from './traffic.ts';

export const STALLED = 2;
export type Route = Path | typeof STALLED;

/** A flow with less than this left is complete. */
const BYTE = 1e-6;

interface Group {
  readonly src: number;
  readonly dst: number;
  readonly width: number;
  route: Route;
  /** What the group's clock read at the last tick. */
  clockAtTick: number;
}

/**
 * The flows that have arrived and are not complete. Those with the same source, destination and width always have the
 * same rate, so they form a group with one virtual clock: the MB that a member would have sent since the group began.
 * A flow ends at a fixed reading of that clock, and time passes for a whole group in one step.
 */
export class ActiveFlows {
  /** The MB moved so far on each path. */
  readonly movedMb = new Float64Array(2);

  private readonly racks: number;
  private readonly traffic: Traffic;
  private readonly shares: FairShares;
  private ratesAreStale = false;

  private readonly flows: IndexLists;
  private readonly groupOf: Int32Array;
  private readonly endsAt: Float64Array;

  private readonly live: IndexLists;
  private readonly spare: number[] = [];
  private readonly groups: Group[] = [];
  /** A group's flows, by the reading at which they end. */
  private readonly queues: EventHeap[] = [];
  /** What the first of them has left to send. */
  private readonly firstLeft: Float64Array;
  private readonly groupsOfPair = new Map<number, number[]>();

  constructor(network: Network, traffic: Traffic) {
    const count = traffic.job.length;
    this.racks = network.racks;
    this.traffic = traffic;
    this.shares = new FairShares(network, count);
    this.flows = new IndexLists(1, count);
    this.groupOf = new Int32Array(count);
    this.endsAt = new Float64Array(count);
    this.live = new IndexLists(1, count);
    this.firstLeft = new Float64Array(count);
  }

  get ids(): readonly number[] {
    return this.flows.of(0);
  }

  /** As of the last `secondsToCompletion`. */
  rateOf(flow: number): number {
    return this.shares.rate[this.groupOf[flow]];
  }

  /** `route` is that of the flow's two racks at present. */
  add(flow: number, route: Route): void {
    const group = this.groupFor(flow, route);
    const queue = this.queues[group];
    const mb = this.traffic.mb[flow];
    this.endsAt[flow] = queue.size === 0 ? mb : this.clockOf(group) + mb;
    if (this.endsAt[flow] <= queue.nextTime) this.firstLeft[group] = mb;
    queue.push(this.endsAt[flow], flow);
    this.groupOf[flow] = group;
    this.flows.add(0, flow);
    this.resized(group);
  }

  /** Moves all flows between two racks, in both directions. */
  reroute(a: number, b: number, route: Route): void {
    for (const id of this.groupsOfPair.get(pairKey(this.racks, a, b)) ?? []) {
      const group = this.groups[id];
      if (group.route === route) continue;
      if (group.route !== STALLED) this.shares.leave(id);
      if (route !== STALLED) this.shares.join(id, group.src, group.dst, group.width, route, this.queues[id].size);
      group.route = route;
      this.ratesAreStale = true;
    }
  }

  /** Brings the rates up to date, and tells how long it is until a flow ends at those rates. */
  secondsToCompletion(): number {
    if (this.ratesAreStale) this.shares.solve();
    this.ratesAreStale = false;
    const { firstLeft } = this;
    const { rate } = this.shares;
    const live = this.live.of(0);
    let soonest = Infinity;
    for (let at = 0; at < live.length; at++) {
      const group = live[at];
      if (firstLeft[group] < soonest * rate[group]) soonest = firstLeft[group] / rate[group];
    }
    return soonest;
  }

  /** Sends for `seconds`, which are at most `secondsToCompletion()`, and reports the flows that are then complete. */
  advance(seconds: number, completed: (flow: number) => void): void {
    const { firstLeft, movedMb } = this;
    const { rate, carried } = this.shares;
    movedMb[PACKET] += carried[PACKET] * seconds;
    movedMb[CIRCUIT] += carried[CIRCUIT] * seconds;
    const live = this.live.of(0);
    // Backwards, since a group that ends gives its place to the last.
    for (let at = live.length - 1; at >= 0; at--) {
      const group = live[at];
      firstLeft[group] -= rate[group] * seconds;
      if (firstLeft[group] < BYTE) this.complete(group, completed);
    }
  }

  each(visit: (flow: ActiveFlow) => void): void {
    const { ids, traffic } = this;
    for (let at = 0; at < ids.length; at++) {
      const id = ids[at];
      const { src, dst, width, clockAtTick } = this.groups[this.groupOf[id]];
      const clock = this.clockOf(this.groupOf[id]);
      const mbLeft = this.endsAt[id] - clock;
      const mbSinceTick = Math.max(0, Math.min(clock - clockAtTick, traffic.mb[id] - mbLeft));
      visit({ id, job: traffic.job[id], src, dst, width, mbLeft, mbSinceTick });
    }
  }

  markTick(): void {
    for (const group of this.live.of(0)) this.groups[group].clockAtTick = this.clockOf(group);
  }

  private clockOf(group: number): number {
    return this.queues[group].nextTime - this.firstLeft[group];
  }

  private groupFor(flow: number, route: Route): number {
    const src = this.traffic.src[flow];
    const dst = this.traffic.dst[flow];
    const width = this.traffic.width[flow];
    const key = pairKey(this.racks, src, dst);
    const ofPair = this.groupsOfPair.get(key) ?? [];
    for (const id of ofPair) if (this.groups[id].src === src && this.groups[id].width === width) return id;
    if (this.live.of(0).length === LIMITS.groups) {
      throw new Error(
        `at ${this.traffic.arrivalSec[flow]} s, the active flows have more than ${LIMITS.groups} combinations of source, destination and width, the limit. Use fewer racks, or less traffic at once`,
      );
    }
    const id = this.spare.pop() ?? this.queues.push(new EventHeap(4)) - 1;
    this.groups[id] = { src, dst, width, route, clockAtTick: 0 };
    if (ofPair.push(id) === 1) this.groupsOfPair.set(key, ofPair);
    this.live.add(0, id);
    if (route !== STALLED) this.shares.join(id, src, dst, width, route, 0);
    return id;
  }

  private complete(group: number, completed: (flow: number) => void): void {
    const queue = this.queues[group];
    while (this.firstLeft[group] < BYTE) {
      const flow = queue.pop();
      this.firstLeft[group] += queue.nextTime - this.endsAt[flow];
      this.flows.remove(0, flow);
      completed(flow);
    }
    this.resized(group);
    if (queue.size === 0) this.dissolve(group);
  }

  private resized(group: number): void {
    if (this.groups[group].route === STALLED) return;
    this.shares.resize(group, this.queues[group].size);
    this.ratesAreStale = true;
  }

  private dissolve(id: number): void {
    const { src, dst, route } = this.groups[id];
    if (route !== STALLED) this.shares.leave(id);
    const key = pairKey(this.racks, src, dst);
    const ofPair = this.groupsOfPair.get(key) as number[];
    if (ofPair.length === 1) this.groupsOfPair.delete(key);
    else ofPair.splice(ofPair.indexOf(id), 1);
    this.live.remove(0, id);
    this.spare.push(id);
  }
}
