import * as z from 'zod';
import type { InputFile } from './input-file.ts';

/** How a `file` parameter turns its file into data. */
export interface FileReader<Data = unknown, By extends string = string> {
  /** Parameters that decide how the file is read. They are neither files nor policies. */
  readonly by?: readonly By[];
  /**
   * Runs on the coordinator, once for each file and each set of values of `by`. The result must be plain data, as JSON
   * can hold: it is hashed and sent to workers.
   */
  read(file: InputFile, params: Readonly<Record<By, unknown>>): Data | Promise<Data>;
}

/**
 * A parameter that a study gives as a path, and that the scenario receives as whatever `read` made of the file.
 *
 * @example params: z.object({ sizes: file({ read: async (input) => (await input.json(z.array(z.number()))).data }) }),
 */
export function file<Data, const By extends string = never>(reader: FileReader<Data, By>): z.ZodType<Data, string> {
  // The schema checks the path. The harness finds the reader in its metadata and swaps the path for the data.
  return z
    .string()
    .min(1)
    .meta({ reader: () => reader }) as z.ZodType as z.ZodType<Data, string>;
}
