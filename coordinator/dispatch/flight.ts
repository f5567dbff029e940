import type { Shard, ShardResult, Slice } from '../../workers/shard.ts';
import { isAudit } from './auditor.ts';

/** A shard whose answer comes later than this many other losses is no longer recognised. */
const LOST_REMEMBERED = 1000;

/** Whether a result holds leading parts of the shard's slices, with the scenario's metrics, and nothing else. */
export function answers(shard: Shard, { slices }: ShardResult, metrics: readonly string[]): boolean {
  return slices.every(({ key, from, count, values }, at) => {
    const asked: Slice | undefined = shard.slices[at];
    const fits = asked?.point.key === key && asked.from === from && count > 0 && count <= asked.count;
    return (
      fits && Object.keys(values).length === metrics.length && metrics.every((name) => Object.hasOwn(values, name))
    );
  });
}

/** What a shard asked for and its result, if it has one, did not bring. */
export function leftOver(shard: Shard, result?: ShardResult): Slice[] {
  return shard.slices.flatMap(({ point, from, count }, at) => {
    const done = result?.slices[at]?.count ?? 0;
    return done < count ? [{ point, from: from + done, count: count - done }] : [];
  });
}

/** The shards that have been dealt out, and may still be answered. */
export class Flight {
  /** No two of these overlap, but for audits, which repeat what is stored. */
  readonly awaited = new Map<number, Shard>();
  /** Their work has been taken back, but a worker that was frozen or cut off may yet answer. */
  private readonly lost = new Map<number, Shard>();
  private readonly withdrawn = new Set<number>();
  private readonly metrics: readonly string[];

  constructor(metrics: readonly string[]) {
    this.metrics = metrics;
  }

  /** Undefined for a result that was not asked for, which includes a second answer to a shard. */
  land(result: ShardResult): { shard: Shard; late: boolean; fits: boolean } | undefined {
    const shard = this.awaited.get(result.id) ?? this.lost.get(result.id);
    if (shard === undefined) return undefined;
    const late = !this.awaited.delete(shard.id);
    this.forget(shard.id);
    return { shard, late, fits: answers(shard, result, this.metrics) };
  }

  lose(id: number): Shard | undefined {
    const shard = this.awaited.get(id);
    if (shard === undefined) return undefined;
    this.awaited.delete(id);
    this.lost.set(id, shard);
    return shard;
  }

  /** The ids, each given once, of the shards that nobody need work on any more. */
  withdraw(isNeeded: (shard: Shard) => boolean, alsoAwaited: boolean): number[] {
    if (alsoAwaited)
      for (const shard of [...this.awaited.values()]) if (!isAudit(shard) && !isNeeded(shard)) this.lose(shard.id);
    const ids: number[] = [];
    for (const [id, shard] of this.lost) {
      const tooOld = this.lost.size > LOST_REMEMBERED;
      if (!this.withdrawn.has(id) && (tooOld || !isNeeded(shard))) {
        this.withdrawn.add(id);
        ids.push(id);
      }
      if (tooOld) this.forget(id);
    }
    return ids;
  }

  private forget(id: number): void {
    this.lost.delete(id);
    this.withdrawn.delete(id);
  }
}
