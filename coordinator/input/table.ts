/** Reads a table row by row, as people type it and spreadsheets save it. Every scenario's rows come through here. */
import type { HeaderlessRow, InputFile, TableLayout, TableRow } from '../../scenarios/kernel/index.ts';
import { quoted } from '../../support/plain-data.ts';
import { type Delimiter, detectDelimiter, splitRow } from './csv.ts';
import { hasDecimalComma, NumberColumn, readCount, readUngrouped } from './numbers.ts';

/** How far down the header may lie. */
const MAX_HEADER_LINE = 100;
/** Only this many characters of a line are searched for the names of columns. */
const MAX_HEADER_LENGTH = 100_000;
const MAX_ROW_LENGTH = 10_000_000;
/** A quoted value may hold line ends, but not this many. */
const MAX_ROW_LINES = 100;
/** The characters of the first rows, which show the decimal mark of each column. */
const SAMPLE_LENGTH = 1_000_000;

type Layout = TableLayout<string>;

interface Header {
  readonly line: number;
  readonly text: string;
  readonly delimiter: Delimiter;
  /** The number of its cells, and of those up to the last name. */
  readonly cells: number;
  readonly width: number;
  /** The index of each column that the header has. */
  readonly places: ReadonlyMap<string, number>;
}

/** A line that may be the header, and the required columns that it lacks. */
interface HeaderCandidate extends Pick<Header, 'line' | 'text' | 'delimiter'> {
  readonly names: readonly string[];
  readonly missing: readonly string[];
}

const normalName = (name: string): string =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]/g, '')
    .replace('[', '(')
    .replace(']', ')');

/** The indexes of the normalised `names` that spell `column` or one of its aliases. */
function placesOf(column: string, names: readonly string[], { aliases = {} }: Layout): number[] {
  const spellings = [column, ...(Object.hasOwn(aliases, column) ? (aliases[column] ?? []) : [])].map(normalName);
  return names.flatMap((name, place) => (spellings.includes(name) ? place : []));
}

/** The first line that names all the columns, below any title or notes, or else the first that names the most. */
async function searchHeader(file: InputFile, layout: Layout): Promise<HeaderCandidate | undefined> {
  const missingFrom = (cells: readonly string[]): string[] => {
    const names = cells.map(normalName);
    return layout.columns.filter((column) => placesOf(column, names, layout).length === 0);
  };
  let best: HeaderCandidate | undefined;
  await file.lines((whole, line) => {
    const text = whole.slice(0, MAX_HEADER_LENGTH);
    if (text.trim() !== '') {
      // A header of one column fits every delimiter, and takes the comma.
      const { delimiter, cells } = detectDelimiter(text, [',', ';', '\t', '|'], (cells) => missingFrom(cells).length);
      const missing = missingFrom(cells);
      if (missing.length < (best?.missing.length ?? Infinity))
        best = { line, text: text.trimEnd(), delimiter, names: cells.map(normalName), missing };
    }
    return best?.missing.length !== 0 && line < MAX_HEADER_LINE;
  });
  return best;
}

export async function findMissingColumns<Column extends string>(
  file: InputFile,
  layout: TableLayout<Column>,
): Promise<Column[]> {
  const missing = (await searchHeader(file, layout))?.missing;
  return layout.columns.filter((column) => missing?.includes(column) ?? true);
}

async function readHeader(file: InputFile, layout: Layout): Promise<Header> {
  const { columns, optional = [] } = layout;
  const wanted = `It must be CSV with a header such as ${columns.join(',')} in its first ${MAX_HEADER_LINE} lines.`;
  const { line, text, delimiter, names, missing } =
    (await searchHeader(file, layout)) ?? file.refuse(`the file is empty. ${wanted}`);
  if (missing.length > 0)
    file.refuse(`the header ${quoted(text)} has no column named ${missing.join(' or ')}. ${wanted}`, line);
  const places = new Map<string, number>();
  for (const column of [...columns, ...optional]) {
    const [place, again] = placesOf(column, names, layout);
    if (again !== undefined) file.refuse(`the header has two columns named ${column}. Rename or remove one.`, line);
    if (place !== undefined) places.set(column, place);
  }
  return { line, text: text.trim(), delimiter, places, cells: names.length, width: names.findLastIndex(Boolean) + 1 };
}

/** Not an Error, whose stack would be the main cost of a bad row. */
class BadRow {
  constructor(readonly message: string) {}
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

/** Visits the rows below the header that are neither empty nor a repeat of it. */
async function visitRecords(file: InputFile, header: Header, visit: (record: CsvRecord) => unknown): Promise<void> {
  let open: { text: string; line: number } | undefined;
  const malformed = (line: number): never =>
    file.refuse('the row is malformed. Close every quote, and double any quote inside a quoted value.', line);
  await file.lines((text, line, ended) => {
    if (line <= header.line || (open === undefined && text.trim() === header.text)) return true;
    const row = open === undefined ? { text, line } : { text: `${open.text}\n${text}`, line: open.line };
    if (row.text.length > MAX_ROW_LENGTH)
      file.refuse(`the row has more than ${MAX_ROW_LENGTH} characters, the limit. Shorten it.`, row.line);
    if (line - row.line >= MAX_ROW_LINES) malformed(row.line);
    // The new line alone shows whether the quote closes, so a long row is not split again for each of its lines.
    if (open !== undefined && splitRow(`"${text}`, header.delimiter) === undefined) {
      open = row;
      return true;
    }
    const cells = isLoneNumber(row.text, header) ? [row.text] : splitRow(row.text, header.delimiter);
    if (cells === undefined && open !== undefined) malformed(row.line);
    open = cells === undefined ? row : undefined;
    if (cells === undefined || cells.every((cell) => cell.trim() === '')) return true;
    return visit({ cells, line: row.line, characters: row.text.length, ended });
  });
  if (open !== undefined) malformed(open.line);
}

class Row implements TableRow<string> {
  constructor(
    readonly cells: readonly string[],
    readonly line: number,
    private readonly header: Header,
    private readonly numbersAt: (place: number) => NumberColumn,
  ) {}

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
    const mayBeSplit = this.cells.length > this.header.cells && this.header.delimiter === ',';
    if (mayBeSplit && /^\d+,\d+$/.test(`${cell},${this.cells[place + 1]}`)) this.refuseWidth();
    const numbers = this.numbersAt(place);
    if (numbers.isAmbiguous(cell)) {
      this.refuse(
        `${column} is ${quoted(cell)}, which is ambiguous: the mark could be a thousands separator or a decimal mark. ` +
          `Write ${cell.replace(/[.,]/, '')} or ${cell.replace(',', '.')}0.`,
      );
    }
    return numbers.read(cell) ?? this.refuse(`${column} is ${quoted(cell)}, but it must be a plain number.`);
  }

  count(column: string): number {
    return readCount(this.text(column)) ?? this.number(column);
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
  layout: Layout,
  visit: (row: TableRow<string>) => unknown,
): Promise<void> {
  const header = await readHeader(file, layout);
  const sample: (readonly string[])[] = [];
  let sampled = 0;
  await visitRecords(file, header, ({ cells, characters }) => {
    sample.push(cells);
    sampled += characters;
    return sampled < SAMPLE_LENGTH;
  });
  // Semicolons are the habit of countries that write a decimal comma, and there a point proves nothing.
  const presumed = header.delimiter === ';' || sample.some((cells) => cells.some(hasDecimalComma)) ? undefined : '.';
  const numbers: NumberColumn[] = [];
  const numbersAt = (place: number): NumberColumn => {
    numbers[place] ??= new NumberColumn(sample, place, presumed);
    return numbers[place];
  };

  const { mostRows = Infinity, onBadRow = file.refuse } = layout;
  let rows = 0;
  let minCells = header.width;
  await visitRecords(file, header, ({ cells, line, ended }) => {
    if (++rows > mostRows)
      file.refuse(`there are more than ${mostRows} rows, the limit. Use a part of the file.`, line);
    const row = new Row(cells, line, header, numbersAt);
    try {
      row.checkWidth();
      if (!ended && rows > 1 && cells.length < minCells)
        row.refuse(
          'the last row looks cut off: it has fewer cells than the others, and no line end. Copy the file again or, if the row is whole, end its line.',
        );
      minCells = Math.min(minCells, cells.length);
      return visit(row);
    } catch (error) {
      if (!(error instanceof BadRow)) throw error;
      onBadRow(error.message, line);
      return true;
    }
  });
}

/** Nothing binds the lines of a file with no header together, so each is split by the delimiter that it has. */
export function visitHeaderless(
  file: InputFile,
  columns: number,
  visit: (row: HeaderlessRow) => unknown,
): Promise<void> {
  return file.lines((text, line) => {
    // Only the first cells are wanted, and a line may have millions.
    const start = text.slice(0, MAX_ROW_LENGTH);
    const delimited = /[\t;,]/.test(start) ? start : start.trim().split(/ +/, columns).join('\t');
    const split = detectDelimiter(delimited, ['\t', ';', ','], (cells) => (cells.length > 1 ? 0 : 1));
    const cells = split.cells.slice(0, columns).map((cell) => cell.trim());
    return visit({ line, text, cells, numbers: cells.map(readUngrouped) });
  });
}
