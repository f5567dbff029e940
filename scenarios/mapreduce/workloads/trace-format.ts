/**
 * Distinguishes SWIM jobs from transactions. Jobs whose names are blank or numbers are, like transactions, only rows of
 * numbers.
 */
import { type InputFile, toNumber } from '../../kernel/index.ts';
import { plainNumbers } from './swim.ts';

const ROWS_TO_READ = 1000;
const SWIM_COLUMNS = 6;
/** Among long transactions in random order, three in four look like a job. */
const SHARE_LIKE_JOBS = 0.8;

export interface Format {
  /** Absent if the file could be either. */
  readonly likely?: 'swim' | 'apriori';
  /** What the file holds and how that shows, if the other format is ruled out. */
  readonly proof?: string;
}

/** The first cells of a line, with NaN for one that is no number. */
interface Row {
  readonly named: boolean;
  readonly cells: readonly number[];
}

async function firstRows(input: InputFile): Promise<Row[]> {
  const rows: Row[] = [];
  await input.rows(SWIM_COLUMNS + 1, (row) => {
    // Transactions may mix tabs and spaces, so a line of digits is split at both. A leading tab follows a blank name.
    const hasText = /[^\d\s]/.test(row.text);
    const words = hasText
      ? row.cells
      : row.text
          .trimEnd()
          .replace(/^ +/, '')
          .split(/\s+/, SWIM_COLUMNS + 1);
    const numbers = plainNumbers(hasText ? row : { cells: words, numbers: words.map(toNumber) });
    const cells = numbers.map((number) => number ?? Number.NaN);
    const named = words[0] !== '' && Number.isNaN(cells[0]);
    // Titles, comments and empty lines tell nothing.
    if (cells.filter(Number.isFinite).length > (named ? 1 : 0)) rows.push({ named, cells });
    return rows.length < ROWS_TO_READ;
  });
  return rows;
}

/** Transactions usually list their items in order. A job never does: its gap is at most its submit second. */
const ascends = ({ cells }: Row): boolean =>
  cells.filter(Number.isFinite).every((cell, at, numbers) => at === 0 || cell > numbers[at - 1]);

/** `submit` is the column of the submit second: 1, or 0 if the names were cut off. */
const couldBeJob = ({ cells }: Row, submit: number): boolean =>
  cells.length >= submit + SWIM_COLUMNS - 1 && cells[submit] >= cells[submit + 1];

/** In a SWIM workload, each job's gap is the time since the job before. */
function gapsAddUp(rows: readonly Row[], submit: number): boolean {
  const steps = rows.slice(1).map(({ cells }, at) => cells[submit] - rows[at].cells[submit]);
  return (
    steps.filter((step) => step > 0).length > 2 &&
    steps.every((step, at) => couldBeJob(rows[at + 1], submit) && step === rows[at + 1].cells[submit + 1])
  );
}

export async function formatOf(input: InputFile): Promise<Format> {
  const rows = await firstRows(input);
  const share = (test: (row: Row) => boolean): number => rows.filter(test).length / rows.length;
  if (rows.length === 0) return { likely: 'swim' };
  if (gapsAddUp(rows, 1) || gapsAddUp(rows, 0))
    return { likely: 'swim', proof: 'SWIM jobs: the gap of each row is the time since the row before' };
  const longItemLists = rows.every(ascends) && rows.some(({ cells }) => cells[SWIM_COLUMNS] > 0);
  if (longItemLists && rows.length > 2)
    return { likely: 'apriori', proof: 'transactions: the numbers of every row ascend, as those of a job cannot' };
  if (share(({ named }) => named) > 0.5) return { likely: 'swim' };
  const likeJobs = share((row) => row.cells.length === SWIM_COLUMNS || couldBeJob(row, 1) || couldBeJob(row, 0));
  return likeJobs > SHARE_LIKE_JOBS ? {} : { likely: 'apriori' };
}
