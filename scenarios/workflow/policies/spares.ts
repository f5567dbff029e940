/** When the bookings of each spare processor end. A binary tree of minima finds the lowest spare that is free. */
export class Spares {
  private readonly leaves: number;
  private readonly earliest: Float64Array;

  constructor(count: number) {
    this.leaves = 1 << (32 - Math.clz32(count));
    this.earliest = new Float64Array(2 * this.leaves);
  }

  /** The lowest spare, numbered `from` or higher, whose bookings all end by `time`. There must be one. */
  lowestFree(time: number, from = 0): number {
    const { leaves, earliest } = this;
    let node = leaves + from;
    while (earliest[node] > time) node = node & 1 ? (node + 1) >> 1 : node + 1;
    while (node < leaves) node = earliest[2 * node] <= time ? 2 * node : 2 * node + 1;
    return node - leaves;
  }

  bookUntil(spare: number, end: number): void {
    const { leaves, earliest } = this;
    earliest[leaves + spare] = Math.max(earliest[leaves + spare], end);
    for (let node = (leaves + spare) >> 1; node > 0; node >>= 1) {
      earliest[node] = Math.min(earliest[2 * node], earliest[2 * node + 1]);
    }
  }
}
