import { closeSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import type { TraceDetails, Tracer } from '../scenarios/kernel/index.ts';
import { type OutputFile, outputFile } from './run/output-file.ts';
import { readMode, unfinishedName, writeFailure } from './store/files.ts';

/** About 200 MB, which is what a browser can still open. */
export const MAX_EVENTS = 2_000_000;
const EVENTS_AT_ONCE = 5000;
const PID = 1;

/** The format counts microseconds. Whole ones add up exactly, so that no viewer sees spans cross where they touch. */
function microseconds(time: number): number {
  if (!Number.isFinite(time)) throw new RangeError(`a traced time must be a finite number, not ${time}`);
  return Math.round(time * 1e6);
}

/** Writes events to a file in the JSON form of Chrome's Trace Event Format. A track is a named thread there. */
export class ChromeTrace implements Tracer {
  /** Those past the limit are counted, but not written. */
  events = 0;
  private readonly output: OutputFile;
  /** An earlier trace stays until this one is whole. */
  private readonly draft: string;
  private readonly file: number;
  private readonly tracks = new Map<string, number>();
  private pending: string[] = [];
  private failure?: unknown;

  constructor(path: string, title: string) {
    this.output = outputFile(path, '--trace', ['trace']);
    this.draft = this.output.isStream ? path : unfinishedName(this.output.path);
    try {
      this.file = openSync(this.draft, 'w', readMode(path));
    } catch (error) {
      throw writeFailure(path, error);
    }
    this.pending.push(
      `{"traceEvents":[\n${JSON.stringify({ ph: 'M', name: 'process_name', pid: PID, args: { name: title } })}`,
    );
  }

  span(track: string, name: string, start: number, end: number, args?: TraceDetails): void {
    if (end < start) throw new RangeError(`the traced span ${name} ends at ${end}, before its start at ${start}`);
    const ts = microseconds(start);
    this.add({ ph: 'X', name, tid: this.threadOf(track), ts, dur: microseconds(end) - ts, args });
  }

  instant(track: string, name: string, time: number, args?: TraceDetails): void {
    this.add({ ph: 'i', s: 't', name, tid: this.threadOf(track), ts: microseconds(time), args });
  }

  counter(name: string, time: number, value: number): void {
    this.add({ ph: 'C', name, ts: microseconds(time), args: { value } });
  }

  close(): void {
    const order = new Intl.Collator('en', { numeric: true }).compare;
    for (const [rank, name] of [...this.tracks.keys()].sort(order).entries()) {
      const tid = this.tracks.get(name);
      this.push({ ph: 'M', name: 'thread_name', tid, args: { name } });
      this.push({ ph: 'M', name: 'thread_sort_index', tid, args: { sort_index: rank } });
    }
    this.pending.push('\n]}\n');
    this.flush();
    closeSync(this.file);
    const { path, isStream } = this.output;
    if (!isStream) {
      if (this.failure === undefined) renameSync(this.draft, path);
      else rmSync(this.draft);
    }
    if (this.failure !== undefined) throw writeFailure(path, this.failure);
  }

  private threadOf(track: string): number {
    if (!this.tracks.has(track)) this.tracks.set(track, PID + 1 + this.tracks.size);
    return this.tracks.get(track) as number;
  }

  private add(event: object): void {
    if (++this.events <= MAX_EVENTS) this.push(event);
  }

  private push(event: object): void {
    if (this.pending.push(`,\n${JSON.stringify({ pid: PID, ...event })}`) >= EVENTS_AT_ONCE) this.flush();
  }

  /** A full disk is not the replication's failure, so it waits for `close`. */
  private flush(): void {
    try {
      writeFileSync(this.file, this.pending.join(''));
    } catch (error) {
      this.failure ??= error;
    }
    this.pending = [];
  }
}
