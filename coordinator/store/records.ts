/** The lines of the log. Each is JSON, `{"crc":"…","record":…}`, with the CRC-32 of the record's bytes. */
import { crc32 } from 'node:zlib';
import * as z from 'zod';
import { hashSchema, type Machine, type Position, type SliceResult } from '../../workers/shard.ts';
import type { Values } from '../study/grid.ts';
import type { Declarations } from '../study/point-resolver.ts';

export interface PointRecord extends Declarations {
  readonly type: 'point';
  readonly request: string;
  readonly id: string;
  readonly key: string;
  readonly params: Values;
  readonly inputs: Readonly<Record<string, string>>;
}

/** Values that a planner chose, and that the scenario refused. */
export interface RefusalRecord {
  readonly type: 'refusal';
  readonly request: string;
  readonly reason: string;
}

/** One point's part of a finished shard. */
export interface SliceRecord extends SliceResult {
  readonly type: 'slice';
  readonly machine: string;
}

/** A replication ran twice, and gave two answers. */
export const mismatchSchema = z.object({
  type: z.literal('mismatch'),
  key: hashSchema,
  replication: z.int(),
  /** Completes "The replication ...". */
  reason: z.string(),
  /** The hashes of the scenario and of the user's policies that ran. The finding holds for every study that has them all. */
  code: z.array(hashSchema).readonly().optional(),
});

export type MismatchRecord = z.infer<typeof mismatchSchema>;

export interface MachineRecord extends Machine {
  readonly type: 'machine';
  readonly id: string;
}

/**
 * Rows under one scenario's code belong together only while all that it takes from outside the study stays the same.
 * When that changes, or a model that cannot be reused has finished, the next rows go into a new attempt.
 */
export interface Attempt {
  readonly code: string;
  readonly attempt: number;
}

/** A `run` command began to compute. Format 1 does not name the attempt. */
export interface StartRecord extends Partial<Attempt> {
  readonly type: 'start';
  readonly at: string;
  readonly version: string;
  readonly executor: string;
}

export type LogRecord =
  | PointRecord
  | RefusalRecord
  | SliceRecord
  | MismatchRecord
  | MachineRecord
  | StartRecord
  // A replication that timed out or took down its process, also when it ran alone. That depends on the machine, so it
  // is no result. `reason` completes "The replication ...".
  | ({ readonly type: 'abandoned'; readonly reason: string } & Position)
  // Files and environment variables that the model has read, each with a digest of what it found.
  | ({ readonly type: 'reads'; readonly reads: Readonly<Record<string, string>> } & Attempt)
  // A `run` command ran its study to the end.
  | { readonly type: 'finish'; readonly attempt: number; readonly at: string };

const headOf = (record: string | Buffer): string => `{"crc":"${crc32(record).toString(16).padStart(8, '0')}","record":`;
const HEAD_BYTES = headOf('').length;

export function encodeLine(record: LogRecord): Buffer {
  const json = JSON.stringify(record);
  return Buffer.from(`${headOf(json)}${json}}\n`);
}

/** `line` has no line end. Undefined if it is damaged. */
export function decodeLine(line: Buffer): LogRecord | undefined {
  const json = line.subarray(HEAD_BYTES, line.lastIndexOf('}'));
  return json.length > 0 && line.toString('latin1', 0, HEAD_BYTES) === headOf(json)
    ? JSON.parse(json.toString())
    : undefined;
}
