/**
 * Pending events, earliest first. An event is a time and a 32-bit integer id; equal times go to the lower id, so the
 * order never depends on the order of insertion. A binary heap in typed arrays that allocates only to grow.
 *
 * @example
 * const heap = new EventHeap();
 * heap.push(2.5, server);
 * while (heap.nextTime <= now) finish(heap.pop());
 */
export class EventHeap {
  size = 0;
  private times: Float64Array;
  private ids: Int32Array;

  constructor(capacity = 64) {
    this.times = new Float64Array(Math.max(capacity, 1) + 1).fill(Infinity);
    this.ids = new Int32Array(this.times.length);
  }

  /** The earliest event's time, or Infinity if there is none. */
  get nextTime(): number {
    return this.times[0];
  }

  push(time: number, id: number): void {
    if (this.size + 1 === this.times.length) this.grow();
    const { times, ids } = this;
    let hole = this.size++;
    while (hole > 0) {
      const parent = (hole - 1) >> 1;
      if (times[parent] < time || (times[parent] === time && ids[parent] <= id)) break;
      times[hole] = times[parent];
      ids[hole] = ids[parent];
      hole = parent;
    }
    times[hole] = time;
    ids[hole] = id;
  }

  /** Removes the earliest event and returns its id. */
  pop(): number {
    if (this.size === 0) throw new RangeError('there is no event to pop');
    const { times, ids } = this;
    const earliest = ids[0];
    const last = --this.size;
    const time = times[last];
    const id = ids[last];
    let hole = 0;
    for (let child = 1; child < last; child = 2 * hole + 1) {
      const left = times[child];
      const right = times[child + 1];
      child += left === right ? Number(ids[child + 1] < ids[child]) : Number(right < left);
      if (time < times[child] || (time === times[child] && id <= ids[child])) break;
      times[hole] = times[child];
      ids[hole] = ids[child];
      hole = child;
    }
    times[hole] = time;
    ids[hole] = id;
    times[last] = Infinity;
    return earliest;
  }

  private grow(): void {
    const { times, ids } = this;
    this.times = new Float64Array(2 * times.length).fill(Infinity);
    this.ids = new Int32Array(2 * times.length);
    this.times.set(times);
    this.ids.set(ids);
  }
}
