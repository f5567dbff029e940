import { existsSync, fstatSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { type Command, Option } from 'commander';
import type { Table } from '../analysis/results/table-definition.ts';
import { TABLE_NAMES, TABLES, type TableName } from '../coordinator/store/tables.ts';
import { InputError } from '../support/errors.ts';
import { example } from './options.ts';
import { say } from './output.ts';

const FORMATS = ['csv', 'json', 'parquet'] as const;

const WHY_EMPTY: Partial<Record<TableName, string>> = {
  comparisons: 'this study compares nothing. Sweep policy, or add compare: { by: PARAMETER }.',
  robustness: 'this study measures no robustness. Sweep a parameter, and add robustness: { along: PARAMETER }.',
  best: 'this study searches for no design. Add an optimize block.',
};

type Format = (typeof FORMATS)[number];
type Pieces = Iterable<string> | AsyncIterable<Uint8Array>;

interface ExportOptions {
  readonly table: TableName;
  readonly format?: Format;
  readonly output?: string;
}

async function encode(table: Table, format: Format): Promise<Pieces> {
  if (format === 'parquet') return (await import('../coordinator/results/side-threads.ts')).parquetOf(table);
  const { csvOf, jsonOf } = await import('../analysis/export/text.ts');
  return format === 'csv' ? csvOf(table) : jsonOf(table);
}

/** Whether a name such as /dev/stdout leads to standard output, which the shell may have opened on a file to add to. */
function isStandardOutput(path: string): boolean {
  const [named, standard] = [existsSync(path) && statSync(path), fstatSync(1)];
  return named && named.ino === standard.ino && named.dev === standard.dev;
}

/** Stops at the first failure, which `watchStandardStreams` reports. */
async function printPieces(pieces: Pieces): Promise<void> {
  for await (const piece of pieces) {
    if (await new Promise((written) => process.stdout.write(piece, written))) return;
  }
}

async function exportTable(directory: string, { table, format, output }: ExportOptions): Promise<void> {
  const chosen =
    format ?? FORMATS.find((candidate) => extname(output ?? '').toLowerCase() === `.${candidate}`) ?? 'csv';
  if (chosen === 'parquet' && output === undefined && process.stdout.isTTY) {
    throw new InputError('Parquet is not text. Give --output FILE, or redirect standard output.');
  }
  const [{ openRun }, { outputFile, writeOutput }] = await Promise.all([
    import('../coordinator/results/run.ts'),
    import('../coordinator/store/output-file.ts'),
  ]);
  const printed = output === undefined || isStandardOutput(output);
  const file = printed ? undefined : outputFile(output, '--output', [...TABLE_NAMES, 'json', 'parquet']);
  const run = await openRun(directory);
  // The replications need no analysis, and a warning is no reason to make one.
  const complete = table === 'replications' ? run.allSucceeded && !run.study.mismatch : run.complete;
  if (!complete)
    say('Warning: replications of this run are missing or have failed. The summary gives the status of each point.');
  if (!TABLES[table].applies(run.study)) say(`Warning: ${WHY_EMPTY[table]}`);
  const pieces = await encode(run.table(table), chosen);
  await (file === undefined ? printPieces(pieces) : writeOutput(file, pieces));
}

export function addExport(program: Command): void {
  program
    .command('export')
    .summary('write a table as CSV, JSON or Parquet')
    .description("Writes one of a run's tables, with every digit of every number.")
    .argument('<dir>', 'the run directory')
    .addOption(new Option('--table <name>', 'the table').choices(TABLE_NAMES).default('summary'))
    .addOption(
      new Option('--format <name>', "the format (default: the --output file's ending, or csv)").choices(FORMATS),
    )
    .option('--output <file>', 'the file to write (default: standard output)')
    .addHelpText(
      'after',
      example('croupier export runs/study --table replications --format parquet --output rows.parquet'),
    )
    .action(exportTable);
}
