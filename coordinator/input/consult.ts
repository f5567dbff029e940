/** Lets a scenario's code read users' files, and turns whatever goes wrong into an error that names the file. */
import type { InputFile } from '../../scenarios/kernel/index.ts';
import { InputError } from '../../support/errors.ts';
import { shownPath } from '../../support/paths.ts';
import { sizeOfFile, whyUnreadable } from '../../support/text-file.ts';
import { failureLine } from '../../workers/failure.ts';
import type { Entry } from '../entries/entry.ts';
import { openInput } from './open.ts';

/** `origin` is where the user named the file. */
export async function namedFile(
  path: string,
  origin: Entry,
  warn: InputFile['warn'],
  defaults: Record<string, unknown> = {},
): Promise<InputFile> {
  const size = await sizeOfFile(path).catch((error) =>
    origin.fail(
      `cannot read ${shownPath(path)}: ${whyUnreadable(error)} Paths start from the study's folder, or on the command line from the current one.`,
    ),
  );
  return openInput(path, size, {
    warn,
    refuse(message, line) {
      throw new InputError(
        `${shownPath(path)}${line === undefined ? '' : `:${line}`}: ${message}\n  (named at ${origin.place})`,
      );
    },
    supplyDefaults: (values) => Object.assign(defaults, values),
  });
}

export async function consult<Result>(
  scenarioCode: () => Result | Promise<Result>,
  refuse: (message: string) => never,
): Promise<Result> {
  try {
    return await scenarioCode();
  } catch (error) {
    if (error instanceof InputError) throw error;
    return refuse(failureLine(error));
  }
}
