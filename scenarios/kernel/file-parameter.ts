import * as z from 'zod';

/** The file that a study names for a file parameter. */
export interface InputFile {
  /** The size on disk, in bytes. */
  readonly size: number;
  /** The contents, piece by piece. */
  stream(): AsyncIterable<Uint8Array>;
  /** The contents as UTF-8 text, without a byte-order mark. */
  text(): Promise<string>;
  /** Tells the user of something odd in the file. The harness puts the file's name in front. */
  warn(message: string): void;
  /** Rejects the file as bad input. The harness puts the file's name and `line` in front. */
  refuse(message: string, line?: number): never;
  /** Gives values to parameters that the study leaves out, in place of the scenario's defaults. */
  supplyDefaults(values: Readonly<Record<string, unknown>>): void;
}

/** Runs once, on the coordinator. The result must be plain data, as JSON can hold: it is hashed and sent to workers. */
export type FileReader<Data = unknown> = (file: InputFile) => Data | Promise<Data>;

/** A parameter that a study gives as a path, and that the scenario receives as whatever `read` made of the file. */
export function file<Data>({ read }: { read: FileReader<Data> }): z.ZodType<Data, string> {
  // The schema checks the path. The harness finds `read` in its metadata and swaps the path for the data.
  return z.string().min(1).meta({ read }) as z.ZodType as z.ZodType<Data, string>;
}
