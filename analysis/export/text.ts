/** Tables as CSV and JSON. JavaScript writes a number with the fewest digits that read back as the same double. */
import { stringify } from 'csv-stringify/sync';
import { printable } from '../../support/wording.ts';
import type { Cell } from '../results/study-description.ts';
import type { Table } from '../results/tables.ts';
import { batches, charactersIn } from './batches.ts';
import { seeminglyWhole, withPoint } from './whole-numbers.ts';

/** Few enough that the garbage collector finds a batch dead the first time that it looks. */
const ROWS_AT_ONCE = 500;

/** Text that CSV leaves as it is. */
const PLAIN_TEXT = /^\w[\w .:;'()<>=+*/%-]*$/;

/** Text that starts like a formula gets an apostrophe, so that a spreadsheet shows it and does not run it. */
function fieldOf(cell: Cell): string {
  if (typeof cell !== 'string') return numberFields([cell])[0];
  return PLAIN_TEXT.test(cell) ? cell : stringify([[printable(cell)]], { escape_formulas: true, eof: false });
}

/** JSON gives the same digits as String, whose results the engine caches and so is slow to free. Booleans pass too. */
const numberFields = (cells: readonly Cell[]): string[] =>
  JSON.stringify(cells).slice(1, -1).replaceAll('null', '').split(',');

function fieldsOf(cells: readonly Cell[]): string[] {
  if (cells.every((cell) => cell === cells[0])) return new Array(cells.length).fill(fieldOf(cells[0]));
  return cells.some((cell) => typeof cell === 'string') ? cells.map(fieldOf) : numberFields(cells);
}

/** A column at a time is several times as fast as a cell at a time. */
function csvLines(rows: readonly (readonly Cell[])[], pointed: readonly boolean[] = []): string {
  const columns = rows[0].map((_, column) => {
    const fields = fieldsOf(rows.map((row) => row[column]));
    return pointed[column] ? fields.map(withPoint) : fields;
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
  const pointed = seeminglyWhole(table);
  for (const rows of batches(table.rows(), ROWS_AT_ONCE, charactersIn)) yield csvLines(rows, pointed);
}

export function* jsonOf(table: Table): Generator<string> {
  const keys = table.columns.map(({ name }) => `${JSON.stringify(name)}:`);
  const pointed = seeminglyWhole(table);
  const member = (cell: Cell, at: number): string =>
    keys[at] + (pointed[at] ? withPoint(JSON.stringify(cell)) : JSON.stringify(cell));
  let separator = '\n';
  yield '[';
  for (const rows of batches(table.rows(), ROWS_AT_ONCE, charactersIn)) {
    yield separator + printable(rows.map((row) => `{${row.map(member).join(',')}}`).join(',\n'));
    separator = ',\n';
  }
  yield '\n]\n';
}
