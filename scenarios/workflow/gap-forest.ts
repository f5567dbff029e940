export const NO_GAP = -1;

/** Idle stretches [start, end) of processors, by number. */
export interface Gaps {
  readonly start: Float64Array;
  readonly end: Float64Array;
  readonly processor: Int32Array;
}

/** Scrambles a gap's number (the finaliser of MurmurHash3). It shapes the trees, and never affects an answer. */
function priority(gap: number): number {
  const mixed = Math.imul(gap ^ (gap >>> 16), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
}

/**
 * A search tree of gaps for each group of 2^`groupBits` neighbouring processors. The trees are treaps (Seidel and
 * Aragon 1996) in order of start, and each node knows the latest end and the longest gap beneath it, so every
 * operation follows one path down.
 */
export class GapForest {
  readonly groupBits: number;
  private readonly gaps: Gaps;
  private readonly roots: Int32Array;
  private readonly left: Int32Array;
  private readonly right: Int32Array;
  private readonly latestEnd: Float64Array;
  private readonly longest: Float64Array;

  constructor(gaps: Gaps, processors: number, groupBits: number) {
    const capacity = gaps.start.length;
    this.groupBits = groupBits;
    this.gaps = gaps;
    this.roots = new Int32Array(((processors - 1) >> groupBits) + 1).fill(NO_GAP);
    this.left = new Int32Array(capacity);
    this.right = new Int32Array(capacity);
    this.latestEnd = new Float64Array(capacity);
    this.longest = new Float64Array(capacity);
  }

  add(gap: number): void {
    const group = this.gaps.processor[gap] >> this.groupBits;
    this.roots[group] = this.addBelow(this.roots[group], gap);
  }

  remove(gap: number): void {
    const group = this.gaps.processor[gap] >> this.groupBits;
    this.roots[group] = this.removeBelow(this.roots[group], gap);
  }

  /** One of the group's gaps that contains [from, to), or NO_GAP. */
  containing(group: number, from: number, to: number): number {
    const { start, end } = this.gaps;
    const { left, right, latestEnd } = this;
    let node = this.roots[group];
    while (node !== NO_GAP && latestEnd[node] >= to) {
      if (start[node] > from) node = left[node];
      else if (end[node] >= to) return node;
      else node = left[node] !== NO_GAP && latestEnd[left[node]] >= to ? left[node] : right[node];
    }
    return NO_GAP;
  }

  /** The earliest time from `ready` on at which one of the group's processors stays idle for `length`. */
  earliestFit(group: number, ready: number, length: number): number {
    if (this.containing(group, ready, ready + length) !== NO_GAP) return ready;
    return this.firstStartAfter(this.roots[group], ready, length);
  }

  private firstStartAfter(node: number, time: number, length: number): number {
    if (node === NO_GAP || this.longest[node] < length) return Infinity;
    const { start, end } = this.gaps;
    if (start[node] > time) {
      const earlier = this.firstStartAfter(this.left[node], time, length);
      if (earlier !== Infinity) return earlier;
      if (end[node] - start[node] >= length) return start[node];
    }
    return this.firstStartAfter(this.right[node], time, length);
  }

  private precedes(gap: number, other: number): boolean {
    const { start } = this.gaps;
    return start[gap] < start[other] || (start[gap] === start[other] && gap < other);
  }

  private addBelow(node: number, gap: number): number {
    if (node === NO_GAP) {
      this.left[gap] = NO_GAP;
      this.right[gap] = NO_GAP;
      return this.summarise(gap);
    }
    const toTheLeft = this.precedes(gap, node);
    const near = toTheLeft ? this.left : this.right;
    const far = toTheLeft ? this.right : this.left;
    const child = this.addBelow(near[node], gap);
    near[node] = child;
    if (priority(child) <= priority(node)) return this.summarise(node);
    near[node] = far[child];
    far[child] = this.summarise(node);
    return this.summarise(child);
  }

  private removeBelow(node: number, gap: number): number {
    if (node === gap) return this.join(this.left[node], this.right[node]);
    const side = this.precedes(gap, node) ? this.left : this.right;
    side[node] = this.removeBelow(side[node], gap);
    return this.summarise(node);
  }

  private join(earlier: number, later: number): number {
    if (earlier === NO_GAP) return later;
    if (later === NO_GAP) return earlier;
    if (priority(earlier) > priority(later)) {
      this.right[earlier] = this.join(this.right[earlier], later);
      return this.summarise(earlier);
    }
    this.left[later] = this.join(earlier, this.left[later]);
    return this.summarise(later);
  }

  private summarise(node: number): number {
    const { latestEnd, longest } = this;
    const left = this.left[node];
    const right = this.right[node];
    let end = this.gaps.end[node];
    let length = end - this.gaps.start[node];
    if (left !== NO_GAP) {
      end = Math.max(end, latestEnd[left]);
      length = Math.max(length, longest[left]);
    }
    if (right !== NO_GAP) {
      end = Math.max(end, latestEnd[right]);
      length = Math.max(length, longest[right]);
    }
    latestEnd[node] = end;
    longest[node] = length;
    return node;
  }
}
