/** In place of an index or a node's id, where there is none. */
export const NONE = -1;

const lowestBit = (word: number): number => 31 - Math.clz32(word & -word);

/**
 * A set of small whole numbers that finds the next member in logarithmic time. It is a bit set, with a second set that
 * lists the words in use.
 *
 * @example
 * const free = new IndexSet();
 * free.add(70);
 * free.next(0); // 70
 */
export class IndexSet {
  size = 0;
  private readonly words: number[] = [0];
  private used: IndexSet | undefined = undefined;

  has(index: number): boolean {
    return index >> 5 < this.words.length && (this.words[index >> 5] & (1 << index)) !== 0;
  }

  add(index: number): void {
    if (this.has(index)) return;
    const { words } = this;
    const at = index >> 5;
    if (at > 0 && this.used === undefined) this.used = new IndexSet();
    while (words.length <= at) words.push(0);
    // The first word is looked at directly, so `used` numbers the others from 0.
    if (at > 0 && words[at] === 0) this.used?.add(at - 1);
    words[at] |= 1 << index;
    this.size++;
  }

  delete(index: number): void {
    if (!this.has(index)) return;
    const at = index >> 5;
    this.words[at] &= ~(1 << index);
    if (at > 0 && this.words[at] === 0) this.used?.delete(at - 1);
    this.size--;
  }

  /** The least member that is `from` or more, or NONE. */
  next(from: number): number {
    const at = from >> 5;
    if (at >= this.words.length) return NONE;
    const rest = this.words[at] & (-1 << from);
    if (rest !== 0) return (at << 5) + lowestBit(rest);
    const later = this.used === undefined ? NONE : this.used.next(at);
    return later === NONE ? NONE : ((later + 1) << 5) + lowestBit(this.words[later + 1]);
  }

  /** Like `next`, but goes round to the least member. */
  nextInRing(from: number): number {
    const found = this.next(from);
    return found === NONE ? this.next(0) : found;
  }
}
