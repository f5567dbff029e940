/** Tables as CSV and JSON. JavaScript writes a number with the fewest digits that read back as the same double. */
import { stringify } from 'csv-stringify/sync';
import { printable } from '../../support/wording.ts';
import type { Cell } from '../results/study-description.ts';
import type { Table } from '../results/table-definition.ts';
import { batches, charactersIn } from './batches.ts';

/** Small enough that a batch is freed by the garbage collector's cheap pass over young objects. */
const ROWS_IN_BATCH = 500;

/** About as many rows as DuckDB reads of a text file (20,480) before it fixes the type of each column. */
const ROWS_SNIFFED = 20_000;

/**
 * For each column, whether its whole numbers must be written as 0.0, 1.0, ... If the first rows of a column of real
 * numbers show no fraction, as when a sweep starts at 0, DuckDB takes it for integers and silently rounds later rows.
 */
function columnsNeedingPoint(table: Table): boolean[] {
  const whole = table.columns.map(({ type }) => type === 'number');
  let rows = 0;
  for (const row of table.rows()) {
    if (++rows > ROWS_SNIFFED) return whole;
    for (let at = 0; at < whole.length; at++) whole[at] &&= Number.isInteger(row[at] ?? 0);
    if (!whole.includes(true)) break;
  }
  return [];
}

const withPoint = (field: string): string => (/^-?\d+$/.test(field) ? `${field}.0` : field);

/** Text that CSV leaves as it is. */
const PLAIN_TEXT = /^\w[\w .:;'()<>=+*/%-]*$/;

/** Text that starts like a formula gets an apostrophe, so that a spreadsheet shows it and does not run it. */
function fieldOf(cell: Cell): string {
  if (typeof cell !== 'string') return numberFields([cell])[0];
  return PLAIN_TEXT.test(cell) ? cell : stringify([[printable(cell)]], { escape_formulas: true, eof: false });
}

/** Formats numbers, booleans and nulls. `String` gives the same digits, but V8 caches its results and frees them slowly. */
const numberFields = (cells: readonly Cell[]): string[] =>
  JSON.stringify(cells).slice(1, -1).replaceAll('null', '').split(',');

function fieldsOf(cells: readonly Cell[]): string[] {
  if (cells.every((cell) => cell === cells[0])) return new Array(cells.length).fill(fieldOf(cells[0]));
  return cells.some((cell) => typeof cell === 'string') ? cells.map(fieldOf) : numberFields(cells);
}

/** Formats a column at a time, and leaves only the quoting to csv-stringify, which takes nearly twice as long on whole rows. */
function csvLines(rows: readonly (readonly Cell[])[], needsPoint: readonly boolean[] = []): string {
  const columns = rows[0].map((_, column) => {
    const fields = fieldsOf(rows.map((row) => row[column]));
    return needsPoint[column] ? fields.map(withPoint) : fields;
  });
  let text = '';
  for (let row = 0; row < rows.length; row++) {
    text += columns[0][row];
    for (let column = 1; column < columns.length; column++) text += `,${columns[column][row]}`;
    text += '\n';
  }
  return text;
}

export function* csvOf(table: Table): Generator<string> {
  yield csvLines([table.columns.map(({ name }) => name)]);
  const needsPoint = columnsNeedingPoint(table);
  for (const rows of batches(table.rows(), ROWS_IN_BATCH, charactersIn)) yield csvLines(rows, needsPoint);
}

export function* jsonOf(table: Table): Generator<string> {
  const keys = table.columns.map(({ name }) => `${JSON.stringify(name)}:`);
  const needsPoint = columnsNeedingPoint(table);
  const member = (cell: Cell, at: number): string =>
    keys[at] + (needsPoint[at] ? withPoint(JSON.stringify(cell)) : JSON.stringify(cell));
  let separator = '\n';
  yield '[';
  for (const rows of batches(table.rows(), ROWS_IN_BATCH, charactersIn)) {
    yield separator + printable(rows.map((row) => `{${row.map(member).join(',')}}`).join(',\n'));
    separator = ',\n';
  }
  yield '\n]\n';
}
