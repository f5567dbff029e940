import { refuse } from './refuse.ts';

/** An event that was scheduled, for `cancel`. */
export interface Scheduled {
  readonly time: number;
}

interface Entry<Event> extends Scheduled {
  readonly event: Event;
  /** Settles equal times. */
  readonly sequence: number;
  /** The index in the heap, while the event is pending. */
  place: number;
}

function before(a: Entry<unknown>, b: Entry<unknown>): boolean {
  return a.time < b.time || (a.time === b.time && a.sequence < b.sequence);
}

/**
 * A clock and its pending events, which happen by time and then in the order in which they were scheduled. An event is
 * a function to call or, if the queue has a handler, any value to pass to that. An event at Infinity never happens. A
 * binary heap whose entries know their places, so that a cancelled event leaves nothing behind.
 *
 * @example
 * const events = new EventQueue();
 * events.after(2.5, () => console.log(events.now)); // 2.5
 * events.run();
 */
export class EventQueue<Event = () => void> {
  private readonly heap: Entry<Event>[] = [];
  private readonly handle: ((event: Event) => void) | undefined;
  private time = 0;
  private scheduled = 0;
  private running = false;
  private stopped = false;

  constructor(handle?: (event: Event) => void) {
    this.handle = handle;
  }

  get now(): number {
    return this.time;
  }

  /** The number of pending events. */
  get size(): number {
    return this.heap.length;
  }

  after(delay: number, event: Event): Scheduled {
    if (!(typeof delay === 'number' && delay >= 0)) refuse('after(delay, event)', 'a delay of 0 or more', delay);
    return this.at(this.time + delay, event);
  }

  at(time: number, event: Event): Scheduled {
    this.checkTime('at(time, event)', time);
    if (this.handle === undefined && typeof event !== 'function') {
      refuse('an EventQueue without a handler', 'a function as its event', event);
    }
    const entry = { time, event, sequence: this.scheduled++, place: this.heap.length };
    this.heap.push(entry);
    this.settle(entry, entry.place);
    return entry;
  }

  /** Tells whether the event was still pending. If it was not, or is undefined, nothing changes. */
  cancel(scheduled: Scheduled | undefined): boolean {
    const entry = scheduled as Entry<Event> | undefined;
    if (entry == null) return false;
    if (entry.place === undefined) refuse('cancel(scheduled)', 'what after() or at() returned', typeof entry);
    if (this.heap[entry.place] !== entry) return false;
    this.remove(entry);
    return true;
  }

  /** Runs the events up to and including the time `until`, and leaves the clock there. Without it, runs them all. */
  run(until = Infinity): void {
    this.checkTime('run(until)', until);
    if (this.running) throw new Error('run() cannot be called from one of its own events');
    const { heap, handle } = this;
    const last = Math.min(until, Number.MAX_VALUE);
    this.running = true;
    this.stopped = false;
    try {
      while (heap.length > 0 && heap[0].time <= last) {
        const { time, event } = heap[0];
        this.remove(heap[0]);
        this.time = time;
        if (handle === undefined) (event as () => void)();
        else handle(event);
        if (this.stopped) return;
      }
      if (until < Infinity) this.time = until;
    } finally {
      this.running = false;
    }
  }

  /** Makes `run` return after the current event, with the clock at that event. */
  stop(): void {
    this.stopped = true;
  }

  private checkTime(call: string, time: number): void {
    if (!(typeof time === 'number' && time >= this.time)) refuse(call, `a time of now (${this.time}) or later`, time);
  }

  private remove(entry: Entry<Event>): void {
    const last = this.heap.pop() as Entry<Event>;
    if (last !== entry) this.settle(last, entry.place);
  }

  /** Puts `entry` in the heap, moving the hole up or down to where it belongs. */
  private settle(entry: Entry<Event>, start: number): void {
    const { heap } = this;
    let hole = start;
    while (hole > 0 && before(entry, heap[(hole - 1) >> 1])) hole = this.fill(hole, (hole - 1) >> 1);
    for (let child = 2 * hole + 1; child < heap.length; child = 2 * hole + 1) {
      if (child + 1 < heap.length && before(heap[child + 1], heap[child])) child++;
      if (before(entry, heap[child])) break;
      hole = this.fill(hole, child);
    }
    heap[hole] = entry;
    entry.place = hole;
  }

  /** Moves an entry into the hole, and returns the hole that this leaves. */
  private fill(hole: number, from: number): number {
    const entry = this.heap[from];
    this.heap[hole] = entry;
    entry.place = hole;
    return from;
  }
}
