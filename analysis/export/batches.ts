/** Cuts a table into batches of rows, so that it is written without being held whole. */
import type { Cell } from '../results/study-description.ts';
import type { Column, Table } from '../results/table-definition.ts';

/** A batch of rows ends once it holds this much text, since one long value is repeated in each row of its point. */
const MAX_CHARACTERS = 2 ** 24;

export function charactersIn(row: readonly Cell[]): number {
  let characters = 0;
  for (const cell of row) if (typeof cell === 'string') characters += cell.length;
  return characters;
}

/** Cuts a long sequence into arrays of at most `size` items. `lengthOf` counts an item's characters. */
export function* batches<Item>(
  items: Iterable<Item>,
  size: number,
  lengthOf: (item: Item) => number = () => 0,
): Generator<Item[]> {
  let batch: Item[] = [];
  let characters = 0;
  for (const item of items) {
    characters += lengthOf(item);
    if (batch.push(item) === size || characters >= MAX_CHARACTERS) {
      yield batch;
      batch = [];
      characters = 0;
    }
  }
  if (batch.length > 0) yield batch;
}

export const ROWS_IN_GROUP = 100_000;

/** A batch of rows by column, as Parquet stores it. */
export interface RowGroup {
  readonly columns: readonly Column[];
  /** One for each column, of which the first `rows` count. Numbers are in a typed array, with NaN for null. */
  readonly cells: readonly ArrayLike<Cell>[];
  readonly rows: number;
  readonly last: boolean;
}

/** Each group overwrites the cells of the one before. There is always a last group, though it may have no rows. */
export function* rowGroupsOf(table: Table): Generator<RowGroup> {
  const { columns } = table;
  const numeric = columns.map(({ type }) => type === 'integer' || type === 'number');
  const cells = numeric.map((typed): { [row: number]: Cell; length: number } =>
    typed ? new Float64Array(ROWS_IN_GROUP) : [],
  );
  let [rows, characters] = [0, 0];
  for (const row of table.rows()) {
    for (let at = 0; at < row.length; at++) cells[at][rows] = row[at] ?? (numeric[at] ? Number.NaN : null);
    characters += charactersIn(row);
    if (++rows < ROWS_IN_GROUP && characters < MAX_CHARACTERS) continue;
    yield { columns, cells, rows, last: false };
    [rows, characters] = [0, 0];
    for (const column of cells) if (Array.isArray(column)) column.length = 0;
  }
  yield { columns, cells, rows, last: true };
}
