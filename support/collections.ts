/** Groups items by a key, keeping the order in which keys and items first appear. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group === undefined) groups.set(key, [item]);
    else group.push(item);
  }
  return groups;
}

/** The keys that the items have, in the order in which they first appear. */
export function distinctKeys<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Set<Key> {
  const keys = new Set<Key>();
  for (const item of items) keys.add(keyOf(item));
  return keys;
}

/** Adds 1 to a key's count, and returns the new count. */
export function increment<Key>(counts: Map<Key, number>, key: Key): number {
  const count = (counts.get(key) ?? 0) + 1;
  counts.set(key, count);
  return count;
}

/** How many items have each key, in the order in which keys first appear. */
export function countBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, number> {
  const counts = new Map<Key, number>();
  for (const item of items) increment(counts, keyOf(item));
  return counts;
}

/** Multiples of the golden ratio spread evenly, and fall in step with no axis of a grid. */
const GOLDEN = 0.6180339887498949;

/** At most `count` of the items, from all over the list. */
export function spread<Item>(items: readonly Item[], count: number): Item[] {
  if (items.length <= count) return [...items];
  const picks = new Set<number>();
  for (let step = 0; picks.size < count; step++) picks.add(Math.floor(((step * GOLDEN) % 1) * items.length));
  return [...picks].map((at) => items[at]);
}

/** Where more values than this differ, sharing would cost more memory than it saves. */
const MAX_INTERNED = 10_000;

/** Returns what gives one shared copy for plain values that are equal. A million points have few different ones. */
export function interner<Value>(): (value: Value) => Value {
  const known = new Map<string, Value>();
  return (value) => {
    const text = JSON.stringify(value);
    if (known.size >= MAX_INTERNED) known.clear();
    if (!known.has(text)) known.set(text, value);
    return known.get(text) as Value;
  };
}
