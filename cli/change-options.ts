/** The options that `compare` and `history` share: how large a change must be to count, and where the page goes. */
import { type Command, InvalidArgumentError } from 'commander';
import type { Report } from '../analysis/report/model.ts';
import type { FileKind } from '../coordinator/run/own-files.ts';
import { say } from './output.ts';

const numberIn = (text: string): number => (text.trim() === '' ? Number.NaN : Number(text));

export function share(text: string): number {
  const typed = text.trim();
  const value = typed.endsWith('%') ? numberIn(typed.slice(0, -1)) / 100 : numberIn(typed);
  if (!(value >= 0 && value < Infinity))
    throw new InvalidArgumentError('Give a share such as 0.02, or a percentage such as 2%.');
  // A gate that was meant to be 5% would otherwise pass almost anything.
  if (value >= 1 && !typed.endsWith('%'))
    throw new InvalidArgumentError(`That is ${100 * value}%. Write ${typed}% or ${100 * value}%, whichever you mean.`);
  return value;
}

function amount(text: string): number {
  if (numberIn(text) >= 0 && numberIn(text) < Infinity) return Number(text);
  throw new InvalidArgumentError("Give an amount of 0 or more, in the metric's unit.");
}

const perMetric =
  (read: (text: string) => number) =>
  (text: string, earlier?: Record<string, number>): Record<string, number> => {
    const equals = text.lastIndexOf('=');
    return { ...earlier, [text.slice(0, Math.max(0, equals)).trim()]: read(text.slice(equals + 1)) };
  };

export const withThresholds = (command: Command): Command =>
  command
    .option(
      '--threshold <[metric=]share>',
      'the relative change that counts, such as 0.05 or p99=5% (default: 0.02; repeatable)',
      perMetric(share),
    )
    .option(
      '--absolute-threshold <[metric=]amount>',
      "a change must also pass this, in the metric's unit (repeatable)",
      perMetric(amount),
    );

/** Reads `--page`. */
export function pageName(path: string): string {
  if (/\.html?$/i.test(path)) return path;
  throw new InvalidArgumentError("A page's name must end in .html.");
}

/** Checks the place before any work is done, and returns what draws the page and writes it there. */
export async function reservePage(path: string, kind: FileKind): Promise<(report: Report) => Promise<void>> {
  const { drawPage } = await import('../coordinator/run/side-threads.ts');
  const { outputFile, writeOutput } = await import('../coordinator/run/output-file.ts');
  const file = outputFile(path, '--page', [kind]);
  return async (report) => {
    await writeOutput(file, [(await drawPage(() => report)).page]);
    say(`Page: ${path}`);
  };
}
