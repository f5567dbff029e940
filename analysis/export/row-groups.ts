import type { Cell } from '../results/study-description.ts';
import type { Column, Table } from '../results/tables.ts';
import { charactersIn, MOST_CHARACTERS } from './batches.ts';

export const ROWS_IN_GROUP = 100_000;

/** Some rows of a table, by column. */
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
    if (++rows < ROWS_IN_GROUP && characters < MOST_CHARACTERS) continue;
    yield { columns, cells, rows, last: false };
    [rows, characters] = [0, 0];
    for (const column of cells) if (Array.isArray(column)) column.length = 0;
  }
  yield { columns, cells, rows, last: true };
}
