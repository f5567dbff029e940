import { CsvError, parse } from 'csv-parse/sync';
import type { InputFile } from '../../kernel/index.ts';
import { checkTaskCount, LIMITS } from './limits.ts';
import { firstBeyond, quote } from './text.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const COLUMNS = ['id', 'runtime', 'parents'] as const;
/** How far down the header may lie, below a title or notes. */
const HEADER_LINES = 100;
const LONGEST_HEADER = 100_000;
const LONGEST_ROW = 10_000_000;

export type Row = Readonly<Record<(typeof COLUMNS)[number], string>> & { readonly line: number };

interface Header {
  readonly line: number;
  readonly delimiter: string;
  readonly names: readonly string[];
}

/** 'Runtime (s)' is the runtime. Any other unit is left in the name, so that it is not taken for seconds. */
const columnName = (cell: string): string =>
  cell
    .trim()
    .toLowerCase()
    .replace(/^runtime ?[([](s|secs?|seconds)[)\]]$/, 'runtime');

function headerNames(line: string, delimiter: string): string[] {
  try {
    return (parse(line, { delimiter, trim: true, relax_quotes: true })[0] ?? []).map(columnName);
  } catch {
    // A title need not be valid CSV.
    return [];
  }
}

/** The header is the first line that some delimiter splits into the three columns. */
function findHeader(text: string, file: InputFile): Header {
  const lines = text.split('\n', HEADER_LINES);
  let nearest = { line: lines.findIndex((line) => line.trim() !== '') + 1 || 1, missing: [...COLUMNS] };
  for (const [index, line] of lines.entries()) {
    for (const delimiter of DELIMITERS) {
      const names = headerNames(line.slice(0, LONGEST_HEADER), delimiter);
      const missing = COLUMNS.filter((column) => !names.includes(column));
      if (missing.length === 0) return { line: index + 1, delimiter, names };
      if (missing.length < nearest.missing.length) nearest = { line: index + 1, missing };
    }
  }
  file.refuse(
    `the header ${quote(lines[nearest.line - 1])} has no column named ${nearest.missing.join(' or ')}. A workflow is ` +
      'CSV with the header id,runtime,parents (in seconds), a DAX that starts with <, or WfFormat that starts with {',
    nearest.line,
  );
}

/** Cells beyond the header's show that a delimiter stands inside a value, which would shift or drop a part of it. */
function checkWidth(cells: readonly string[], { names, delimiter }: Header, line: number, file: InputFile): void {
  const width = names.findLastIndex((name) => name !== '') + 1;
  const runtime = names.indexOf('runtime');
  const splitDecimal = delimiter === ',' && /^\d+$/.test(cells[runtime]) && /^\d+$/.test(cells[runtime + 1]);
  if (cells.slice(width).some((cell) => cell !== '') || (cells.length > names.length && splitDecimal)) {
    file.refuse(
      `the row ${quote(cells.join(delimiter))} has ${cells.length} cells, but the header names ${width}. Separate ` +
        `parents with spaces, and put a value that holds ${quote(delimiter)} in quotes`,
      line,
    );
  }
}

/** Finds the table in a CSV file, and gives the rows that are not empty. */
export function parseTable(text: string, file: InputFile): { delimiter: string; rows: Row[] } {
  const header = findHeader(text, file);
  const { delimiter, names } = header;
  const [id, runtime, parents] = COLUMNS.map((column) => {
    if (names.indexOf(column) !== names.lastIndexOf(column)) {
      file.refuse(`the header has two columns named ${column}. Rename or remove one`, header.line);
    }
    return names.indexOf(column);
  });
  if ((firstBeyond(LIMITS.csvLines, '\n', text) ?? firstBeyond(LIMITS.values, delimiter, text)) !== undefined) {
    file.refuse(
      `there are more than ${LIMITS.csvLines} lines or ${LIMITS.values} cells, the limits. Remove empty rows and ` +
        `other columns, and keep to ${LIMITS.tasks} tasks`,
    );
  }
  const bodyStart = text.split('\n', header.line).reduce((offset, line) => offset + line.length + 1, 0);

  const rows: Row[] = [];
  let nextLine = header.line + 1;
  function takeRow(record: string[], { lines }: { lines: number }): null {
    const line = nextLine;
    nextLine = header.line + lines + 1;
    const cells = record.map((cell) => cell.trim());
    if (cells.every((cell) => cell === '')) return null;
    checkTaskCount(rows.length + 1, file, () => line);
    checkWidth(cells, header, line, file);
    rows.push({ id: cells[id] ?? '', runtime: cells[runtime] ?? '', parents: cells[parents] ?? '', line });
    return null;
  }

  try {
    parse(text.slice(bodyStart), {
      delimiter,
      trim: true,
      relax_column_count: true,
      relax_quotes: true,
      max_record_size: LONGEST_ROW,
      on_record: takeRow,
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const fault = error.code === 'CSV_MAX_RECORD_SIZE' ? `is longer than ${LONGEST_ROW} characters` : 'is malformed';
    file.refuse(`the row ${fault}. Close every quote, and double any quote inside a quoted value`, nextLine);
  }
  return { delimiter, rows };
}
