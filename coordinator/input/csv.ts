/** Splits rows of CSV into cells, and finds their delimiter. */
import Papa from 'papaparse';

export type Delimiter = ',' | ';' | '\t' | '|';

function dialect(delimiter: Delimiter) {
  const cellStart = `(?<=^|[${delimiter}])`;
  const blank = `[^\\S${delimiter}]`;
  return {
    // `Papa.parse` would set up a parser for every row, which takes longer than the parsing.
    parser: new Papa.Parser({ delimiter, newline: '\n' }),
    blankBeforeQuote: new RegExp(`${cellStart}${blank}+"`),
    /** Captures a quoted value, which may be unclosed, and what follows it in its cell. */
    quotedCell: new RegExp(`${cellStart}${blank}*((?:"[^"]*(?:"|$))+)([^${delimiter}]*)`, 'g'),
  };
}

const DIALECTS = { ',': dialect(','), ';': dialect(';'), '\t': dialect('\t'), '|': dialect('|') };

/**
 * Rewrites two things that people type as standard CSV. Blanks before a quoted value are dropped. Quotes that wrap only
 * the start of a cell, as in `"Big" job`, are text, unless they reach over a line end: that slip would swallow rows.
 */
function standardCell(cell: string, value: string, rest: string): string {
  return rest.trim() === '' || value.includes('\n') ? value + rest : `"${cell.replaceAll('"', '""')}"`;
}

/** The cells of one row, or undefined while a quote is open. */
export function splitRow(text: string, delimiter: Delimiter): string[] | undefined {
  if (!text.includes('"')) return text.split(delimiter);
  const { parser, blankBeforeQuote, quotedCell } = DIALECTS[delimiter];
  const parse = (row: string): string[] | undefined => {
    // The last argument leaves out a row that has not ended.
    const { data, errors }: Papa.ParseResult<string[]> = parser.parse(`${row}\n`, 0, true);
    return errors.length === 0 ? data[0] : undefined;
  };
  return (blankBeforeQuote.test(text) ? undefined : parse(text)) ?? parse(text.replace(quotedCell, standardCell));
}

/** Splits `text` by the delimiter whose cells have the fewest faults. Of equally good delimiters, the first wins. */
export function detectDelimiter(
  text: string,
  delimiters: readonly Delimiter[],
  countFaults: (cells: readonly string[]) => number,
): { delimiter: Delimiter; cells: string[] } {
  let best = { delimiter: delimiters[0], cells: [text], faults: Infinity };
  for (const delimiter of delimiters) {
    // A title need not be valid CSV.
    const cells = splitRow(text, delimiter) ?? text.split(delimiter);
    const faults = countFaults(cells);
    if (faults < best.faults) best = { delimiter, cells, faults };
    if (faults === 0) break;
  }
  return best;
}
