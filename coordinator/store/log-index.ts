import { createReadStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Declared } from '../../analysis/results/study-description.ts';
import { InputError, reasonOf } from '../../support/errors.ts';
import { LOG_FILE } from '../../support/run-directory.ts';
import { WarningLists } from '../points/warning-lists.ts';
import { RangeSet, type Span } from './range-set.ts';
import {
  type Attempt,
  decodeLine,
  type LogRecord,
  type MachineRecord,
  type MismatchRecord,
  type PointRecord,
  type SliceRecord,
  type StartRecord,
} from './records.ts';
import { type LinePlace, NO_SLICE, SliceTable, type StoredSlice } from './slice-table.ts';

export type { StoredSlice };

const NEWLINE = 0x0a;
const EVERY_REPLICATION: Span = { from: 0, count: Infinity };

/** A point without its parameters, which `readPoint` fetches from its line. */
export interface IndexedPoint extends Pick<PointRecord, 'id' | 'key' | 'warnings'>, Declared, LinePlace {}

/** What is stored under one key. */
interface Holding {
  readonly key: string;
  readonly succeeded: RangeSet;
  lastSlice: number;
}

/** What a log holds, without the parameters and values themselves: they stay on disk until a table needs them. */
export class LogIndex {
  readonly path: string;
  /** By request. */
  readonly points = new Map<string, IndexedPoint>();
  /** By request. */
  readonly refusals = new Map<string, { readonly refused: string }>();
  readonly machines = new Map<string, MachineRecord>();
  readonly starts: (StartRecord & Pick<LinePlace, 'offset'>)[] = [];
  /** By key, the latest reason for each replication that was ever abandoned. It may have given a result since. */
  readonly abandoned = new Map<string, Map<number, string>>();
  /** By key. */
  readonly mismatches = new Map<string, MismatchRecord>();
  /** The number after that of the last attempt that finished. */
  nextAttempt = 0;
  /** Whether a command has run to its end since the last one began. */
  finished = true;
  /** The length of the whole lines. Anything beyond is a write that was cut short. */
  end = 0;
  damagedLines = 0;
  private readonly byKey = new Map<string, Holding>();
  private readonly readsByAttempt = new Map<string, Map<string, string>>();
  private readonly slices = new SliceTable();
  private readonly warnings = new WarningLists();

  constructor(directory: string) {
    this.path = join(directory, LOG_FILE);
  }

  /** The slices that hold any of a span, oldest first. */
  slicesOf(key: string, span = EVERY_REPLICATION): readonly StoredSlice[] {
    return this.sliceNumbersOf(key, span).map((number) => this.slice(number));
  }

  /** The same by number, for a reader of them all: running scattered failures again leaves millions of slices. */
  sliceNumbersOf(key: string, span = EVERY_REPLICATION): readonly number[] {
    return this.slices.chain(this.byKey.get(key)?.lastSlice ?? NO_SLICE, span);
  }

  slice(number: number): StoredSlice {
    return this.slices.at(number);
  }

  /** The parts of a span that have no successful result. */
  lacking(key: string, span: Span): Span[] {
    return this.byKey.get(key)?.succeeded.gaps(span) ?? [span];
  }

  /** Whether every replication of a span has a successful result. */
  covers(key: string, span: Span): boolean {
    return this.byKey.get(key)?.succeeded.covers(span) ?? false;
  }

  /** The digest of each file and variable that the model read for an attempt's rows, by name. */
  readsOf({ code, attempt }: Attempt): Map<string, string> {
    const name = `${code} ${attempt}`;
    const reads = this.readsByAttempt.get(name) ?? new Map<string, string>();
    this.readsByAttempt.set(name, reads);
    return reads;
  }

  /** Takes in the next line, of `length` bytes with its line end. */
  add(record: LogRecord | undefined, length: number): void {
    const place = { offset: this.end, length: length - 1 };
    this.end += length;
    if (record?.type === 'start' || record?.type === 'finish') this.finished = record.type === 'finish';
    if (record === undefined) this.damagedLines++;
    else if (record.type === 'point') this.addPoint(record, place);
    else if (record.type === 'refusal') this.refusals.set(record.request, { refused: record.reason });
    else if (record.type === 'machine') this.machines.set(record.id, record);
    else if (record.type === 'start') this.starts.push({ ...record, offset: place.offset });
    else if (record.type === 'reads')
      for (const [name, digest] of Object.entries(record.reads)) this.readsOf(record).set(name, digest);
    else if (record.type === 'finish') this.nextAttempt = Math.max(this.nextAttempt, record.attempt + 1);
    else if (record.type === 'mismatch') this.mismatches.set(record.key, record);
    else if (record.type === 'abandoned') {
      const reasons = this.abandoned.get(record.key) ?? new Map<number, string>();
      this.abandoned.set(record.key, reasons.set(record.replication, record.reason));
    } else this.addSlice(record, place);
  }

  private holdingOf(key: string): Holding {
    const holding = this.byKey.get(key) ?? { key, succeeded: new RangeSet(), lastSlice: NO_SLICE };
    this.byKey.set(key, holding);
    return holding;
  }

  private addPoint(record: PointRecord, { offset, length }: LinePlace): void {
    const { request, id, key, unstable, fixed, disturbances, warnings } = record;
    this.points.set(request, {
      id,
      key: this.holdingOf(key).key,
      unstable,
      fixed: fixed && this.warnings.shared(fixed),
      disturbances,
      warnings: this.warnings.shared(warnings),
      offset,
      length,
    });
  }

  private addSlice({ key, from, count, cpuMs, machine, errors }: SliceRecord, { offset, length }: LinePlace): void {
    const holding = this.holdingOf(key);
    holding.lastSlice = this.slices.add(holding.lastSlice, { from, count, offset, length, cpuMs, machine });
    let start = from;
    for (const stop of [...errors.map(([failed]) => failed), from + count]) {
      holding.succeeded.add({ from: start, count: stop - start });
      start = stop + 1;
    }
  }
}

/** Streams a directory's log once. A directory without one has an empty index. */
export async function indexLog(directory: string): Promise<LogIndex> {
  const index = new LogIndex(directory);
  if (!existsSync(index.path)) return index;
  let pieces: Buffer[] = [];
  try {
    for await (const chunk of createReadStream(index.path, { highWaterMark: 1 << 20 }) as AsyncIterable<Buffer>) {
      let start = 0;
      for (let stop = chunk.indexOf(NEWLINE); stop >= 0; stop = chunk.indexOf(NEWLINE, start)) {
        const rest = chunk.subarray(start, stop);
        const line = pieces.length === 0 ? rest : Buffer.concat([...pieces, rest]);
        index.add(decodeLine(line), line.length + 1);
        pieces = [];
        start = stop + 1;
      }
      pieces.push(chunk.subarray(start));
    }
  } catch (error) {
    throw new InputError(`Cannot read ${index.path}: ${reasonOf(error)}.`);
  }
  return index;
}
