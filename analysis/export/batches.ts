import type { Cell } from '../results/study-description.ts';

/** A batch of rows ends once it holds this much text, since one long value is repeated in each row of its point. */
export const MOST_CHARACTERS = 2 ** 24;

export function charactersIn(row: readonly Cell[]): number {
  let characters = 0;
  for (const cell of row) if (typeof cell === 'string') characters += cell.length;
  return characters;
}

/**
 * Cuts a long sequence into arrays of at most `size` items, so that it is written without being held whole. `lengthOf`
 * counts an item's characters.
 */
export function* batches<Item>(
  items: Iterable<Item>,
  size: number,
  lengthOf: (item: Item) => number = () => 0,
): Generator<Item[]> {
  let batch: Item[] = [];
  let characters = 0;
  for (const item of items) {
    characters += lengthOf(item);
    if (batch.push(item) === size || characters >= MOST_CHARACTERS) {
      yield batch;
      batch = [];
      characters = 0;
    }
  }
  if (batch.length > 0) yield batch;
}
