/** Records each replication in the log once, however often it comes, and knows which are still to run. */

import { IncompleteError } from '../../support/errors.ts';
import {
  changedRead,
  FIRST_CONFIRMING,
  type Position,
  type ReadDigests,
  type ShardResult,
  type Slice,
  type SliceResult,
  totalCount,
} from '../../workers/shard.ts';
import { copyRows } from '../../workers/stored-columns.ts';
import type { Computed, LogWriter } from '../store/log-writer.ts';
import { RangeSet, type Span } from '../store/range-set.ts';
import type { Attempt } from '../store/records.ts';

export type ResultLog = Pick<LogWriter, 'lacking' | 'everFailed' | 'stored' | 'append' | 'appendResults'>;

/** Counts the replications of this command alone. */
export interface Tally {
  succeeded: number;
  failed: number;
  abandoned: number;
}

const EVERYTHING: Span = { from: 0, count: 2 ** 31 };

function partOf(slice: SliceResult, { from, count }: Span): SliceResult {
  if (count === slice.count) return slice;
  return {
    key: slice.key,
    from,
    count,
    wallMs: (slice.wallMs * count) / slice.count,
    cpuMs: (slice.cpuMs * count) / slice.count,
    ...copyRows(slice, from - slice.from, count),
    errors: slice.errors.filter(([failed]) => failed >= from && failed < from + count),
  };
}

export class ResultRecorder {
  readonly tally: Tally = { succeeded: 0, failed: 0, abandoned: 0 };
  /** By key, the replications that have no success and that this command does not run again. */
  private readonly givenUp = new Map<string, RangeSet>();

  constructor(
    private readonly log: ResultLog,
    private readonly repeatable: boolean,
  ) {}

  /** The parts of the slices that are still to run. */
  missing(slices: readonly Slice[]): Slice[] {
    return slices.flatMap(({ point, from, count }) =>
      this.missingSpans(point.key, { from, count }).map((span) => ({ point, ...span })),
    );
  }

  /** The same for a slice that is wanted for the first time. What failed in an earlier command runs again. */
  toRun(slice: Slice): Slice[] {
    const { point, from, count } = slice;
    // For a model that cannot repeat, though, that would be drawing until one passes.
    if (!this.repeatable)
      for (const failed of this.log.everFailed(point.key, { from, count }))
        this.skip(point.key, { from: failed, count: 1 });
    return this.missing([slice]);
  }

  isDone(slice: Slice): boolean {
    return this.missingSpans(slice.point.key, slice).length === 0;
  }

  /** Whether the log holds a success at a point, from this command or an earlier one. */
  hasSucceeded(key: string): boolean {
    return totalCount(this.log.lacking(key, EVERYTHING)) < EVERYTHING.count;
  }

  /** The highest number that has succeeded at a point, short of any search's confirmation. */
  lastSuccess(key: string): number | undefined {
    const number = (this.log.lacking(key, { from: 0, count: FIRST_CONFIRMING }).at(-1)?.from ?? 0) - 1;
    return number < 0 ? undefined : number;
  }

  /** The rows that are new, and the slices that repeat some that are not. The results must not overlap each other. */
  split(results: readonly ShardResult[]): { fresh: Computed[]; repeated: Computed[] } {
    const [fresh, repeated]: Computed[][] = [[], []];
    for (const { machine, slices } of results) {
      for (const slice of slices) {
        const spans = this.missingSpans(slice.key, slice);
        if (totalCount(spans) < slice.count) repeated.push({ slice, machine });
        for (const span of spans) fresh.push({ slice: partOf(slice, span), machine });
      }
    }
    return { fresh, repeated };
  }

  /** Takes the new rows from `split`, and resolves once they are on the disk. */
  async record(fresh: readonly Computed[]): Promise<void> {
    await this.log.appendResults(fresh);
    for (const { slice } of fresh) {
      this.tally.succeeded += slice.count - slice.errors.length;
      this.tally.failed += slice.errors.length;
      for (const [from] of slice.errors) this.skip(slice.key, { from, count: 1 });
    }
  }

  /** Records that a replication gives no result, unless one has come meanwhile. */
  async abandon({ key, replication }: Position, reason: string): Promise<void> {
    const span = { from: replication, count: 1 };
    if (this.missingSpans(key, span).length === 0) return;
    await this.log.append([{ type: 'abandoned', key, replication, reason }]);
    this.tally.abandoned++;
    this.skip(key, span);
  }

  /** Leaves a span unrun until the next command. */
  skip(key: string, span: Span): void {
    const spans = this.givenUp.get(key) ?? new RangeSet();
    spans.add(span);
    this.givenUp.set(key, spans);
  }

  private missingSpans(key: string, { from, count }: Span): Span[] {
    const lacking = this.log.lacking(key, { from, count });
    const givenUp = this.givenUp.get(key);
    return givenUp === undefined ? lacking : lacking.flatMap((span) => givenUp.gaps(span));
  }
}

/**
 * Keeps rows out of the log if the model found other files or variables for them than for the rows before. Logs the
 * reads that are new, ahead of their rows. `known` is the log's own map, which grows with each record.
 */
export async function admitReads(
  result: ShardResult,
  attempt: Attempt,
  known: ReadDigests,
  log: ResultLog,
): Promise<void> {
  const changed = changedRead(known, result.reads);
  if (changed !== undefined) {
    throw new IncompleteError(
      `The model reads the ${changed}, which is not the same on ${result.machine.host} now as it was for the earlier results. The two are not mixed. Keep it the same on every worker while the study runs, or make it a parameter.`,
    );
  }
  const fresh = Object.entries(result.reads ?? {}).filter(([name]) => !known.has(name));
  if (fresh.length > 0) await log.append([{ type: 'reads', ...attempt, reads: Object.fromEntries(fresh) }]);
}
