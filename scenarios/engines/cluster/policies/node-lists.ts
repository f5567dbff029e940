import { NONE } from '../index-set.ts';

/** Compares an item of a node's list with the best so far. */
export type Search<Item> = (item: Item, first: Item | undefined, node: number) => 'first' | 'other' | 'stale';

/** A list of items for each node. The cells of all lists share two arrays, so a change allocates nothing. */
export class NodeLists<Item> {
  private readonly heads: number[];
  private readonly items: Item[] = [];
  private readonly nexts: number[] = [];
  private spare = NONE;

  constructor(nodes: number) {
    this.heads = new Array(nodes).fill(NONE);
  }

  isEmpty(node: number): boolean {
    return this.heads[node] === NONE;
  }

  /** Does nothing if the item was the last to be added there. */
  add(node: number, item: Item): void {
    const { heads, items, nexts } = this;
    if (heads[node] !== NONE && items[heads[node]] === item) return;
    const cell = this.spare === NONE ? items.length : this.spare;
    if (cell === this.spare) this.spare = nexts[cell];
    items[cell] = item;
    nexts[cell] = heads[node];
    heads[node] = cell;
  }

  /** Of the node's items, the one that `search` ranks first. Those that it finds stale leave the list. */
  first(node: number, search: Search<Item>): Item | undefined {
    const { heads, items, nexts } = this;
    let first: Item | undefined;
    for (let cell = heads[node], ahead = NONE; cell !== NONE; ) {
      const next = nexts[cell];
      const verdict = search(items[cell], first, node);
      if (verdict === 'first') first = items[cell];
      if (verdict !== 'stale') ahead = cell;
      else {
        if (ahead === NONE) heads[node] = next;
        else nexts[ahead] = next;
        nexts[cell] = this.spare;
        this.spare = cell;
      }
      cell = next;
    }
    return first;
  }
}
