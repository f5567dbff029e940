import { spread } from '../../support/collections.ts';
import type { PointInputs, Shard, ShardResult, Slice, SliceResult } from '../../workers/shard.ts';
import { SHARD_MS } from './backlog.ts';
import type { Ledger } from './ledger.ts';
import { totalOf } from './ledger.ts';

/** Points that are audited at the end, besides one for each policy of a user's. */
const POINTS = { fewest: 2, most: 4 };
/** One point is audited for every so many replications, so that a dear model is not held up. */
const REPLICATIONS_A_POINT = 50;

export const isAudit = ({ alone }: Shard): boolean => alone === 'thread';

const single = (point: PointInputs, from: number): Slice => ({ point, from, count: 1 });

/**
 * Runs a few stored replications again in a fresh thread, and has the ledger compare the answers. Each first ran after
 * others and now runs before them, so state that outlives a replication shows, as does the clock.
 */
export class Auditor {
  /** Waiting to be dealt out. */
  readonly audits: Slice[][] = [];
  private readonly ledger: Ledger;
  private readonly retried = new Set<string>();
  /** Where the first audit is to be, which lets the user hear early. */
  private first?: Slice;
  private last: PointInputs[] = [];
  private doubted: Slice[] = [];

  constructor(ledger: Ledger) {
    this.ledger = ledger;
  }

  /** `wanted` is all that the study asks for, `first` what is about to run, and `doubted` a replication to add. */
  choose(
    wanted: readonly Slice[],
    first: Slice | undefined,
    policies: readonly string[],
    thorough: boolean,
    doubted?: Slice,
  ): void {
    this.doubted = doubted ? [doubted] : [];
    this.first = first;
    if (!thorough) return;
    const total = totalOf(wanted);
    const count = Math.max(POINTS.fewest, Math.min(POINTS.most, Math.floor(total / REPLICATIONS_A_POINT)));
    const chosen = [
      ...spread(wanted.toReversed(), count),
      ...policies.flatMap((hash) => wanted.findLast(({ point }) => Object.values(point.inputs).includes(hash)) ?? []),
    ];
    this.last = [...new Map(chosen.map(({ point }) => [point.key, point])).values()];
  }

  /** Takes results once they are in the log. */
  notice(stored: readonly SliceResult[], threads: number): void {
    const { first } = this;
    if (first === undefined) return;
    // Past this many, some thread must have run an earlier replication first.
    const late = first.from + Math.min(first.count - 1, 2 * threads);
    const slice = stored.find(({ key, from, count }) => key === first.point.key && from + count > late);
    if (slice === undefined) return;
    this.first = undefined;
    const number = slice.from + slice.count - 1;
    // A second one, which now runs after another, shows state even if the first had its thread to itself before.
    const both = slice.wallMs / slice.count < SHARD_MS && number > first.from;
    this.audits.push((both ? [number, first.from] : [number]).map((from) => single(first.point, from)));
  }

  /** Audits the last replication of each chosen point, once all else has run. Returns whether there is any. */
  conclude(measuredMs: (key: string) => number | undefined): boolean {
    const slices = this.last.splice(0).flatMap((point) => {
      const number = this.ledger.lastSuccess(point.key);
      return number === undefined ? [] : single(point, number);
    });
    slices.push(...this.doubted.splice(0));
    const cheap = slices.filter(({ point }) => (measuredMs(point.key) ?? Infinity) < SHARD_MS);
    // Dear ones run side by side.
    const groups = [cheap, ...slices.filter((slice) => !cheap.includes(slice)).map((slice) => [slice])];
    this.audits.push(...groups.filter((group) => group.length > 0));
    return slices.length > 0;
  }

  /** A failure may be the machine's, so only a second one counts against a stored success. */
  async judge(shard: Shard, { slices, machine }: ShardResult): Promise<void> {
    for (const [at, slice] of slices.entries()) {
      const name = `${slice.key} ${slice.from}`;
      if (slice.errors.length > 0 && !this.retried.has(name)) {
        this.retried.add(name);
        this.audits.push([shard.slices[at]]);
      } else await this.ledger.compare({ slice, machine }, true);
    }
  }
}
