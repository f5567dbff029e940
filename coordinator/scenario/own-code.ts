/** What loading a user's scenario and loading a user's policy have in common. */
import * as z from 'zod';
import { InputError } from '../../support/errors.ts';
import { shownPath } from '../../support/paths.ts';
import { quoted } from '../../support/plain-data.ts';
import { sizeOfFile, whyUnreadable } from '../../support/text-file.ts';
import { importBundle, isOwnBundle } from '../../workers/bundle.ts';
import { failureLine } from '../../workers/failure.ts';
import { Caller } from '../../workers/models/calls/caller.ts';
import type { Entry } from '../entries/entry.ts';
import type { OwnCode } from './bundler.ts';

export const functionSchema = z.custom((value) => typeof value === 'function', 'must be a function');

export const syncFunctionSchema = functionSchema.refine(
  (value) => (value as object).constructor.name !== 'AsyncFunction',
  'must not be async; only run and read may be',
);

export const hookSchema = syncFunctionSchema.optional();

export const paramsSchema = z.custom(
  (value) => (value as z.ZodObject | undefined)?.def?.type === 'object',
  'must be a z.object({ ... })',
);

/** `entry` is where the study names the file, and `folder` is the study's. */
export async function readOwnCode(entry: Entry, what: string, path: string, folder: string): Promise<OwnCode> {
  await sizeOfFile(path).catch((error) =>
    entry.fail(
      `cannot read the ${what} ${shownPath(path)}: ${whyUnreadable(error)} Paths in a study start from the study's folder.`,
    ),
  );
  return (await import('./bundler.ts')).bundleOwnCode(path, folder);
}

/** Loads may overlap, so the first replaces `process.exit` and the last restores it. */
const loading = { count: 0, exit: process.exit };

export async function importOwn<Exported>({ bundle }: OwnCode, place: string): Promise<Exported | undefined> {
  // An imported script may call process.exit(0), which would look like a study that succeeded.
  if (loading.count++ === 0) loading.exit = process.exit;
  process.exit = (): never => {
    throw new Error('it calls process.exit');
  };
  try {
    const load = (): Promise<Exported | undefined> => importBundle<Exported>(bundle.text);
    return await (isOwnBundle(bundle.text) ? new Caller().load(load) : load());
  } catch (error) {
    throw new InputError(`${place}: loading it failed: ${failureLine(error)}`);
  } finally {
    if (--loading.count === 0) process.exit = loading.exit;
  }
}

/** `subject` is the file and the function that was called: 'model.ts: defineScenario'. */
export function checkDefinition(schema: z.ZodType, definition: unknown, subject: string): void {
  const [issue] = schema.safeParse(definition, { reportInput: true }).error?.issues ?? [];
  if (issue === undefined) return;
  const value = typeof issue.input === 'string' ? `, not ${quoted(issue.input)}` : '';
  throw new InputError(
    `${subject}${issue.path.length > 0 ? `'s ${issue.path.join('.')}` : ''}: ${issue.message}${value}.`,
  );
}
