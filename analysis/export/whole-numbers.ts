/**
 * DuckDB takes a column's type from the first 20,480 rows of a text file. If those are whole numbers, as when a sweep
 * starts at 0, it rounds every later fraction without a word. Such a column is therefore written as 0.0, 1.0, ...
 */
import type { Table } from '../results/tables.ts';

const ROWS_SNIFFED = 20_000;

/** For each column, whether it is of real numbers and shows no fraction in the first rows of a table that has more. */
export function seeminglyWhole(table: Table): boolean[] {
  const whole = table.columns.map(({ type }) => type === 'number');
  let rows = 0;
  for (const row of table.rows()) {
    if (++rows > ROWS_SNIFFED) return whole;
    for (let at = 0; at < whole.length; at++) whole[at] &&= Number.isInteger(row[at] ?? 0);
    if (!whole.includes(true)) break;
  }
  return [];
}

export const withPoint = (field: string): string => (/^-?\d+$/.test(field) ? `${field}.0` : field);
