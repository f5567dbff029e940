import { headlineOf } from '../support/errors.ts';
import { placeOf } from './bundle.ts';
import type { Halt } from './shard.ts';

/** A failure that comes with more to say than a stack. */
export class DetailedError extends Error {
  readonly details: string;

  constructor(message: string, details: string) {
    super(message);
    this.details = details;
  }
}

/** Ends a shard for a reason that is no result of the replication. */
export class Halting extends Error {
  readonly halt: Halt;

  constructor(cause: Halt['cause'], reason: string) {
    super(reason);
    this.halt = { cause, reason };
  }
}

/** What a model threw. The first line is the same on every machine, and goes into the report. Any others say where, or hold a program's log. */
export function failureText(error: unknown): string {
  const place = placeOf(error);
  const details = error instanceof DetailedError ? error.details : place && `at ${place}`;
  return details ? `${headlineOf(error)}\n${details}` : headlineOf(error);
}

/** The same on one line. */
export const failureLine = (error: unknown): string => failureText(error).replace(/\n(.*)/s, ' ($1)');

/** A further line for a text about an external command, whose log must stay out of first lines. Empty for any other model. */
export function lastWords(lastOutput: string | undefined): string {
  if (lastOutput === undefined) return '';
  return lastOutput === ''
    ? '\n(the command has printed nothing; it must flush each answer)'
    : `\n(its last output: ${lastOutput})`;
}
