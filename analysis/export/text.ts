/** Tables as CSV and JSON. JavaScript writes a number with the fewest digits that read back as the same double. */
import { stringify } from 'csv-stringify/sync';
import { recordsOf, type Table } from '../tables.ts';
import { batches } from './batches.ts';

const ROWS_AT_ONCE = 2000;

// Text that starts like a formula gets an apostrophe, so that a spreadsheet shows it and does not run it.
const CSV = { escape_formulas: true, cast: { boolean: String } };

export function* csvOf(table: Table): Generator<string> {
  yield stringify([table.columns.map(({ name }) => name)], CSV);
  for (const rows of batches(table.rows(), ROWS_AT_ONCE)) yield stringify(rows, CSV);
}

export function* jsonOf(table: Table): Generator<string> {
  let separator = '\n';
  yield '[';
  for (const records of batches(recordsOf(table), ROWS_AT_ONCE)) {
    yield separator + records.map((record) => JSON.stringify(record)).join(',\n');
    separator = ',\n';
  }
  yield '\n]\n';
}
