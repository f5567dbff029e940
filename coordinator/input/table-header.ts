/** Finds a table's header and separator, below whatever title or notes. */
import type { InputFile, TableLayout } from '../../scenarios/kernel/index.ts';
import { quoted } from '../../support/plain-data.ts';
import { cellsOf } from './cells.ts';

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down the header may lie. */
const HEADER_LINES = 100;
const LONGEST_HEADER = 100_000;

export interface Header {
  readonly line: number;
  readonly text: string;
  readonly delimiter: string;
  /** The cells of the header, and how many of them reach to the last name. */
  readonly cells: number;
  readonly width: number;
  /** Where each column is that the header has. */
  readonly places: ReadonlyMap<string, number>;
}

const bare = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]/g, '')
    .replace('[', '(')
    .replace(']', ')');

/** The header is the first line that some delimiter splits into all the columns. */
export async function findHeader(file: InputFile, layout: TableLayout<string>): Promise<Header> {
  const { columns, optional = [], aliases = {} } = layout;
  const spellingsOf = (column: string): string[] => [
    column,
    ...(Object.hasOwn(aliases, column) ? (aliases[column] ?? []) : []),
  ];
  const placesOf = (column: string, names: readonly string[]): number[] => {
    const wanted = spellingsOf(column).map(bare);
    return names.flatMap((name, place) => (wanted.includes(name) ? place : []));
  };
  let header: Header | undefined;
  let nearest: { line: number; text: string; missing: string[] } | undefined;
  await file.lines((whole, line) => {
    const text = whole.slice(0, LONGEST_HEADER).trimEnd();
    for (const delimiter of text === '' ? [] : DELIMITERS) {
      // A title need not be valid CSV.
      const names = (cellsOf(whole.slice(0, LONGEST_HEADER), delimiter) ?? []).map(bare);
      const missing = columns.filter((column) => placesOf(column, names).length === 0);
      if (missing.length < (nearest?.missing.length ?? Infinity)) nearest = { line, text, missing };
      // A header of one column fits every delimiter, and takes the first.
      if (missing.length > 0) continue;
      const places = new Map<string, number>();
      for (const column of [...columns, ...optional]) {
        const [place, again] = placesOf(column, names);
        if (again !== undefined) file.refuse(`the header has two columns named ${column}. Rename or remove one.`, line);
        if (place !== undefined) places.set(column, place);
      }
      header = {
        line,
        text: text.trim(),
        delimiter,
        places,
        cells: names.length,
        width: names.findLastIndex(Boolean) + 1,
      };
      return false;
    }
    return line < HEADER_LINES;
  });
  if (header !== undefined) return header;
  const wanted = `It must be CSV with a header such as ${columns.join(',')} in its first ${HEADER_LINES} lines.`;
  if (nearest === undefined) return file.refuse(`the file is empty. ${wanted}`);
  const { text, missing, line } = nearest;
  return file.refuse(`the header ${quoted(text)} has no column named ${missing.join(' or ')}. ${wanted}`, line);
}
