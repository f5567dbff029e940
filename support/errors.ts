import { tmpdir } from 'node:os';

/** The user's input or usage is wrong. The message names the place, the value and the remedy. Exit status 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** The input is fine, but no complete answer can be had: Redis is out of reach, the disk is full. Exit status 3. */
export class IncompleteError extends Error {
  override readonly name = 'IncompleteError';
}

/** A run directory was moved or deleted in mid-run, so the same command would not go on from where it stopped. */
export class DisplacedError extends IncompleteError {}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

const MAX_HEADLINE_LENGTH = 500;

/** The first line of what a model threw. */
export function headlineOf(error: unknown): string {
  return messageOf(error).trim().split('\n', 1)[0].slice(0, MAX_HEADLINE_LENGTH) || 'an error without a message';
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** A file-system error without its code and call: 'no such file or directory'. */
export function reasonOf(error: unknown): string {
  const message = messageOf(error);
  return /^E[A-Z]+: ([^,]+)/.exec(message)?.[1] ?? message;
}

/** For a failure to make or fill a temporary file. `purpose` completes "for ...". */
export function temporaryFailure(purpose: string, error: unknown): IncompleteError {
  const remedy = codeOf(error) === 'ENOENT' ? 'Make that folder' : 'Make room there, if it is full,';
  return new IncompleteError(
    `Cannot use the temporary folder ${tmpdir()} for ${purpose}: ${reasonOf(error)}. ${remedy} or set TMPDIR to another folder.`,
  );
}
