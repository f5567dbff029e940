import type { Position, ShardResult, Slice, SliceResult } from '../../workers/shard.ts';
import { FIRST_CONFIRMING } from '../planners/planner.ts';
import type { Computed, LogWriter } from '../store/log-writer.ts';
import { RangeSet, type Span } from '../store/range-set.ts';
import { type Difference, firstMismatch } from './mismatch.ts';

export type ResultLog = Pick<LogWriter, 'lacking' | 'mishaps' | 'stored' | 'append' | 'appendResults'>;

const EVERYTHING: Span = { from: 0, count: 2 ** 31 };

export const totalOf = (items: readonly { count: number }[]): number =>
  items.reduce((sum, { count }) => sum + count, 0);

function partOf(slice: SliceResult, { from, count }: Span): SliceResult {
  if (count === slice.count) return slice;
  const start = from - slice.from;
  const columns = Object.entries(slice.values).map(([name, column]) => [name, column.slice(start, start + count)]);
  return {
    key: slice.key,
    from,
    count,
    wallMs: (slice.wallMs * count) / slice.count,
    cpuMs: (slice.cpuMs * count) / slice.count,
    values: Object.fromEntries(columns),
    tailWeights: slice.tailWeights?.slice(start, start + count),
    errors: slice.errors.filter(([failed]) => failed >= from && failed < from + count),
  };
}

/** Enters each replication in the log once, however often it comes, and knows which are still open. */
export class Ledger {
  /** These count the replications of this command alone. */
  readonly tally = { succeeded: 0, failed: 0, abandoned: 0 };
  private readonly log: ResultLog;
  /** What failed or was given up is not tried again until the next command. */
  private readonly closed = new Map<string, RangeSet>();
  private onMismatch?: (difference: Difference) => Promise<void>;

  /** `onMismatch` hears of the first replication to give two answers. Without it, answers are not compared. */
  constructor(log: ResultLog, onMismatch?: (difference: Difference) => Promise<void>) {
    this.log = log;
    this.onMismatch = onMismatch;
  }

  /** The parts of the slices that are still to be run. */
  open(slices: readonly Slice[]): Slice[] {
    return slices.flatMap((slice) => this.openSpans(slice.point.key, slice).map((span) => ({ ...slice, ...span })));
  }

  /** Whether the log holds a success at a point, from this command or an earlier one. */
  hasSucceeded(key: string): boolean {
    return totalOf(this.log.lacking(key, EVERYTHING)) < EVERYTHING.count;
  }

  /** The highest number that has succeeded at a point, short of any search's confirmation. */
  lastSuccess(key: string): number | undefined {
    const number = (this.log.lacking(key, { from: 0, count: FIRST_CONFIRMING }).at(-1)?.from ?? 0) - 1;
    return number < 0 ? undefined : number;
  }

  /** Lets the failures of earlier commands stand. */
  keepMishaps({ point: { key }, ...span }: Slice): void {
    for (const from of this.log.mishaps(key, span)) this.close(key, { from, count: 1 });
  }

  /** Resolves once the results are durable. They may overlap the log, but not each other. */
  async enter(results: readonly ShardResult[]): Promise<void> {
    const fresh: Computed[] = [];
    for (const { machine, slices } of results) {
      for (const slice of slices) {
        const spans = this.openSpans(slice.key, slice);
        if (totalOf(spans) < slice.count) await this.compare({ slice, machine });
        for (const span of spans) fresh.push({ slice: partOf(slice, span), machine });
      }
    }
    await this.log.appendResults(fresh);
    for (const { slice } of fresh) {
      this.tally.succeeded += slice.count - slice.errors.length;
      this.tally.failed += slice.errors.length;
      for (const [from] of slice.errors) this.close(slice.key, { from, count: 1 });
    }
  }

  async abandon({ key, replication }: Position, reason: string): Promise<void> {
    const span = { from: replication, count: 1 };
    if (this.openSpans(key, span).length === 0) return;
    await this.log.append([{ type: 'abandoned', key, replication, reason }]);
    this.tally.abandoned++;
    this.close(key, span);
  }

  /** Leaves a span unrun. */
  close(key: string, span: Span): void {
    const spans = this.closed.get(key) ?? new RangeSet();
    spans.add(span);
    this.closed.set(key, spans);
  }

  private openSpans(key: string, { from, count }: Span): Span[] {
    const lacking = this.log.lacking(key, { from, count });
    const closed = this.closed.get(key);
    return closed === undefined ? lacking : lacking.flatMap((span) => closed.gaps(span));
  }

  /** With `failureCounts`, a failure where the log has a success is a mismatch too. */
  async compare(duplicate: Computed, failureCounts = false): Promise<void> {
    const { onMismatch } = this;
    const mismatch =
      onMismatch && firstMismatch(this.log.stored(duplicate.slice.key, duplicate.slice), duplicate, failureCounts);
    if (!mismatch) return;
    this.onMismatch = undefined;
    await onMismatch(mismatch);
  }
}
