/** Reads a CSV file row by row, as people type it and spreadsheets save it. */
import type { InputFile, TableLayout, TableRow } from '../../scenarios/kernel/index.ts';
import { quoted } from '../../support/plain-data.ts';
import { cellsOf } from './cells.ts';
import { findHeader, type Header } from './table-header.ts';
import { hasDecimalComma, NumberColumn } from './typed-numbers.ts';

const LONGEST_ROW = 10_000_000;
/** A quoted value may hold line ends, but not this many. */
const LINES_IN_A_ROW = 100;
/** The characters of the first rows, which show the decimal mark of each column. */
const SAMPLE = 1_000_000;

/** Not an Error, whose stack would be the main cost of a bad row. */
class BadRow {
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }
}

interface CsvRecord {
  readonly cells: readonly string[];
  readonly line: number;
  readonly characters: number;
  readonly ended: boolean;
}

/** A spreadsheet that saves a single column puts no quotes around a decimal comma. */
const isLoneNumber = (text: string, { cells }: Header): boolean =>
  cells === 1 && /^\s*[+-]?\d[\d.\s]*,\d[^,]*$/.test(text);

async function visitRecords(file: InputFile, header: Header, visit: (record: CsvRecord) => unknown): Promise<void> {
  let open: { text: string; line: number } | undefined;
  const malformed = (line: number): never =>
    file.refuse('the row is malformed. Close every quote, and double any quote inside a quoted value.', line);
  await file.lines((text, line, ended) => {
    if (line <= header.line || (open === undefined && text.trim() === header.text)) return true;
    const row = open === undefined ? { text, line } : { text: `${open.text}\n${text}`, line: open.line };
    if (row.text.length > LONGEST_ROW)
      file.refuse(`the row has more than ${LONGEST_ROW} characters, the limit. Shorten it.`, row.line);
    if (line - row.line >= LINES_IN_A_ROW) malformed(row.line);
    // The new line alone shows whether the quote closes, so a long row is not split again for each of its lines.
    if (open !== undefined && cellsOf(`"${text}`, header.delimiter) === undefined) {
      open = row;
      return true;
    }
    const cells = isLoneNumber(row.text, header) ? [row.text] : cellsOf(row.text, header.delimiter);
    if (cells === undefined && open !== undefined) malformed(row.line);
    open = cells === undefined ? row : undefined;
    if (cells === undefined || cells.every((cell) => cell.trim() === '')) return true;
    return visit({ cells, line: row.line, characters: row.text.length, ended });
  });
  if (open !== undefined) malformed(open.line);
}

class Row implements TableRow<string> {
  readonly line: number;
  private readonly cells: readonly string[];
  private readonly header: Header;
  private readonly numbersAt: (place: number) => NumberColumn;

  constructor(cells: readonly string[], line: number, header: Header, numbersAt: (place: number) => NumberColumn) {
    this.cells = cells;
    this.line = line;
    this.header = header;
    this.numbersAt = numbersAt;
  }

  has(column: string): boolean {
    return this.header.places.has(column);
  }

  text(column: string): string {
    const place = this.header.places.get(column);
    return place === undefined ? '' : (this.cells[place] ?? '').trim();
  }

  number(column: string): number {
    const cell = this.text(column);
    if (cell === '') this.refuse(`the row has no ${column}. Give a number, or remove the row.`);
    const place = this.header.places.get(column) as number;
    // An unquoted decimal comma hides from `checkWidth` if the last cell is empty.
    if (
      this.cells.length > this.header.cells &&
      this.header.delimiter === ',' &&
      /^\d+,\d+$/.test(`${cell},${this.cells[place + 1]}`)
    )
      this.refuseWidth();
    const numbers = this.numbersAt(place);
    if (numbers.isAmbiguous(cell)) {
      this.refuse(
        `${column} is ${quoted(cell)}, which is ambiguous: the mark could be a thousands separator or a decimal mark. ` +
          `Write ${cell.replace(/[.,]/, '')} or ${cell.replace(',', '.')}0.`,
      );
    }
    return numbers.read(cell) ?? this.refuse(`${column} is ${quoted(cell)}, but it must be a plain number.`);
  }

  refuse(message: string): never {
    throw new BadRow(message);
  }

  /** Cells beyond the header's show that a delimiter stands inside a value, which would shift or drop a part of it. */
  checkWidth(): void {
    const { cells, header } = this;
    if (cells.length > header.width && cells.slice(header.width).some((cell) => cell.trim() !== '')) this.refuseWidth();
  }

  private refuseWidth(): never {
    const { delimiter, width } = this.header;
    this.refuse(
      `the row ${quoted(this.cells.join(delimiter))} has ${this.cells.length} cells, but the header names ${width}. ` +
        `Put a value that holds ${quoted(delimiter)} in quotes, and separate the items of a list with spaces.`,
    );
  }
}

export async function visitTable(
  file: InputFile,
  layout: TableLayout<string>,
  visit: (row: TableRow<string>) => unknown,
): Promise<void> {
  const header = await findHeader(file, layout);
  const sample: (readonly string[])[] = [];
  let sampled = 0;
  await visitRecords(file, header, ({ cells, characters }) => {
    sample.push(cells);
    sampled += characters;
    return sampled < SAMPLE;
  });
  // Semicolons are the habit of countries that write a decimal comma, and there a point proves nothing.
  const presumed = header.delimiter === ';' || sample.some((cells) => cells.some(hasDecimalComma)) ? undefined : '.';
  const numbers: NumberColumn[] = [];
  const numbersAt = (place: number): NumberColumn => {
    numbers[place] ??= new NumberColumn(
      sample.map((cells) => (cells[place] ?? '').trim()),
      presumed,
    );
    return numbers[place];
  };

  const { mostRows = Infinity, onBadRow = file.refuse } = layout;
  let rows = 0;
  let fewestCells = header.width;
  await visitRecords(file, header, ({ cells, line, ended }) => {
    if (++rows > mostRows)
      file.refuse(`there are more than ${mostRows} rows, the limit. Use a part of the file.`, line);
    const row = new Row(cells, line, header, numbersAt);
    try {
      row.checkWidth();
      if (!ended && rows > 1 && cells.length < fewestCells)
        row.refuse(
          'the last row looks cut off: it has fewer cells than the others, and no line end. Copy the file again or, if the row is whole, end its line.',
        );
      fewestCells = Math.min(fewestCells, cells.length);
      return visit(row);
    } catch (error) {
      if (!(error instanceof BadRow)) throw error;
      onBadRow(error.message, line);
      return true;
    }
  });
}
