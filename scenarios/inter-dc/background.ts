import { describeValue, type PolicyGuard } from '../kernel/index.ts';
import type { Link } from './link.ts';
import type { Plan } from './plan.ts';
import type { Route, Routes } from './routes.ts';
import { type Part, Store } from './store.ts';
import type { Totals } from './totals.ts';
import type { Batch, TransferPolicy } from './transfers/transfer.ts';
import { SLOTS_PER_HOUR } from './units.ts';

/** Less than this share of a batch is rounding error, which must not stay behind and miss a deadline. */
const ROUNDING_SHARE = 1e-12;

/** The data of one pair. The sender's store comes first. */
interface Lane {
  readonly to: number;
  readonly stores: Store[];
  /** The store to send from next in this slot, and the release of its oldest batch. */
  next: Store | undefined;
  nextRelease: number;
}

/** Moves background batches as far as a policy lets them. A slot's work does not grow with the backlog. */
export class Background {
  /** Batches that are due in the measured days, and those of them that have arrived in time. */
  due = 0;
  onTime = 0;
  private readonly plan: Plan;
  private readonly links: readonly Link[];
  private readonly policy: TransferPolicy;
  private readonly guard: PolicyGuard;
  private readonly lanes: Lane[];

  constructor(plan: Plan, links: readonly Link[], policy: TransferPolicy, guard: PolicyGuard) {
    if (typeof policy?.room !== 'function') {
      guard.fail(`returned ${describeValue(policy)} from create, which must return an object with a method room`);
    }
    this.plan = plan;
    this.links = links;
    this.policy = policy;
    this.guard = guard;
    this.lanes = plan.pairs.map(({ from, to }) => ({ to, stores: [new Store(from)], next: undefined, nextRelease: 0 }));
  }

  get backlog(): number {
    return this.lanes.flatMap(({ stores }) => stores).reduce((sum, { volume }) => sum + volume, 0);
  }

  release(pair: number, size: number, slot: number, totals: Totals): void {
    if (size === 0) return;
    const { from, to, route } = this.plan.pairs[pair];
    const dueSlot = slot + SLOTS_PER_HOUR * this.plan.settings.deadlineHours - 1;
    this.lanes[pair].stores[0].add({ batch: { from, to, size, releaseSlot: slot, dueSlot }, stores: 0 }, size);
    for (const { index } of route) this.links[index].releasedToday += size;
    totals.released += size;
    if (this.isMeasured(dueSlot)) this.due++;
  }

  /** Serves the oldest batches first, and those of one age in the order of the pairs. */
  send(slot: number, routes: Routes, totals: Totals): void {
    for (const lane of this.lanes) this.chooseStore(lane, slot, routes);
    for (let release = -1; release < Infinity; ) {
      let following = Infinity;
      for (const lane of this.lanes) {
        while (lane.nextRelease === release) {
          this.sendOldest(lane, lane.next as Store, slot, routes, totals);
          this.chooseStore(lane, slot, routes);
        }
        following = Math.min(following, lane.nextRelease);
      }
      release = following;
    }
  }

  private isMeasured(slot: number): boolean {
    return slot >= this.plan.firstMeasuredSlot && slot < this.plan.slots;
  }

  /** The oldest batch that may still move, and of its parts the farthest from the destination, then in site order. */
  private chooseStore(lane: Lane, slot: number, routes: Routes): void {
    lane.next = undefined;
    lane.nextRelease = Infinity;
    let farthest = 0;
    for (const store of lane.stores) {
      const part = store.oldest;
      const route = routes.between(store.site, lane.to);
      if (part === undefined || route === undefined || store.blockedIn === slot) continue;
      const lead =
        lane.nextRelease - part.releaseSlot || route.length - farthest || (lane.next as Store).site - store.site;
      if (lead < 0) continue;
      lane.next = store;
      lane.nextRelease = part.releaseSlot;
      farthest = route.length;
    }
  }

  private sendOldest(lane: Lane, store: Store, slot: number, routes: Routes, totals: Totals): void {
    const { observed } = this.plan;
    const part = store.oldest as Part;
    const { shipment } = part;
    const { batch } = shipment;
    const route = routes.between(store.site, lane.to) as Route;
    const hops = this.policy.storesOnTheWay ? 1 : route.length;

    let volume = part.volume;
    for (let hop = 0; hop < hops; hop++)
      volume = Math.min(volume, this.roomOn(this.links[route[hop].index], batch, slot));
    const tolerance = ROUNDING_SHARE * batch.size;
    if (part.volume - volume <= tolerance) {
      volume = part.volume;
      store.dropOldest();
    } else {
      store.blockedIn = slot;
      if (volume <= tolerance) return;
      part.volume -= volume;
    }

    for (let hop = 0; hop < hops; hop++) {
      const link = this.links[route[hop].index];
      link.load += volume;
      if (link.from === observed && batch.from !== observed) totals.transitD2d += volume;
      else if (link.from === observed || (link.to === observed && batch.to === observed))
        totals.backgroundD2d += volume;
    }
    if (hops < route.length) {
      this.storeAt(lane, route[0].to).add(shipment, volume);
      return;
    }
    totals.delivered += volume;
    totals.delay += volume * (slot - batch.releaseSlot);
    if (shipment.stores === 0 && slot <= batch.dueSlot && this.isMeasured(batch.dueSlot)) this.onTime++;
  }

  private roomOn(link: Link, batch: Batch, slot: number): number {
    let room: number;
    try {
      room = this.policy.room(link, batch, slot);
    } catch (thrown) {
      this.guard.rethrow(thrown, 'room');
    }
    if (typeof room !== 'number' || Number.isNaN(room)) {
      this.guard.fail(`returned ${describeValue(room)} from room, which must return a number of Gb/s`);
    }
    return Math.max(0, Math.min(room, link.capacity - link.load));
  }

  private storeAt({ stores }: Lane, site: number): Store {
    for (const store of stores) if (store.site === site) return store;
    stores.push(new Store(site));
    return stores[stores.length - 1];
  }
}
