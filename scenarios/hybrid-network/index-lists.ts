/** Numbered lists of small whole numbers, with removal in constant time. An item stands in one list at a time. */
export class IndexLists {
  private readonly lists: number[][];
  private readonly place: Int32Array;

  constructor(lists: number, items: number) {
    this.lists = Array.from({ length: lists }, () => []);
    this.place = new Int32Array(items);
  }

  /** In no particular order, but one that depends only on the calls so far. */
  of(list: number): readonly number[] {
    return this.lists[list];
  }

  add(list: number, item: number): void {
    this.place[item] = this.lists[list].push(item) - 1;
  }

  remove(list: number, item: number): void {
    const items = this.lists[list];
    const last = items.pop() as number;
    if (last === item) return;
    items[this.place[item]] = last;
    this.place[last] = this.place[item];
  }
}
