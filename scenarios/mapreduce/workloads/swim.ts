import { quote } from '../../common/wording.ts';
import type { InputFile } from '../../kernel/index.ts';
import type { JobSize } from './job-shape.ts';

export const MOST_JOBS = 1_000_000;

const COLUMNS = ['submit second', 'gap', 'input bytes', 'shuffle bytes', 'output bytes'];
export const NUMBER = /^(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
/** Before exactly three digits, a comma could be a thousands separator. */
const DECIMAL_COMMA = /^(\d+),(\d{1,2}|\d{4,})$/;
const TITLE_LINES = 100;
const LARGEST = 1e18;

/** For each job: the second at which it is submitted, and its input, shuffle and output bytes. */
export type SwimRows = readonly (readonly number[])[];

/** The format has tabs. A spreadsheet or an editor may have put semicolons, commas or spaces in their place. */
export function cellsOf(text: string, most = 6): string[] {
  const delimiter = ['\t', ';', ','].find((mark) => text.includes(mark));
  const cells = delimiter === undefined ? text.trim().split(/ +/, most) : text.split(delimiter, most);
  return cells.map((cell) =>
    cell
      .trim()
      .replace(/^"(.*)"$/, '$1')
      .replace(DECIMAL_COMMA, '$1.$2'),
  );
}

/** A header is no title: it might name the columns in another order. */
const isTitle = (cells: readonly string[]): boolean =>
  cells.filter((cell) => cell !== '').length <= COLUMNS.length && cells.filter((cell) => NUMBER.test(cell)).length < 2;

export async function readSwim(input: InputFile): Promise<SwimRows> {
  const rows: number[][] = [];
  await input.lines((text, line) => {
    const cells = cellsOf(text);
    if (cells.every((cell) => cell === '') || (cells[0].startsWith('#') && !NUMBER.test(cells[1] ?? ''))) return;
    if (rows.length === 0 && line <= TITLE_LINES && isTitle(cells)) return;
    if (/^(grand )?(totals?|sum):?$/i.test(cells[0]))
      input.refuse(`the row ${quote(cells[0])} is no job. Remove it`, line);
    if (cells.length <= COLUMNS.length) {
      input.refuse(
        `the row ${quote(text)} has ${cells.length} of the 6 columns of a SWIM workload: name, ${COLUMNS.join(', ')}`,
        line,
      );
    }
    const [submit, , ...bytes] = COLUMNS.map((column, at) => {
      const cell = cells[at + 1];
      const value = NUMBER.test(cell) ? Number(cell) : Infinity;
      const whole = column.endsWith('bytes');
      if (value <= LARGEST && (!whole || Number.isInteger(value))) return value;
      const hint = cells.some((each) => NUMBER.test(each)) ? '' : '. A SWIM workload has no header';
      return input.refuse(
        `${column} is ${quote(cell)}, but must be a plain ${whole ? 'whole ' : ''}number from 0 to 1e18${hint}`,
        line,
      );
    });
    if (rows.push([submit, ...bytes]) > MOST_JOBS) {
      input.refuse(`the workload has more than ${MOST_JOBS} jobs, the limit. Use a part of it`, line);
    }
  });
  if (rows.length === 0) input.refuse('the workload has no jobs');
  return rows;
}

/** The first `jobs` rows, or all for 0. */
export function swimJobs(rows: SwimRows, jobs: number, scale: number): JobSize[] {
  return rows.slice(0, jobs || rows.length).map(([arrival, ...bytes]) => {
    const [inputMb, shuffleMb, outputMb] = bytes.map((size) => (size * scale) / 1e6);
    return { arrival, inputMb, shuffleMb, outputMb };
  });
}
