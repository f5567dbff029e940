import { type Slice, type SliceResult, totalCount } from '../../workers/shard.ts';

/** Long enough that dispatch costs nothing, short enough that a crash loses little. */
export const SHARD_MS = 250;
/** While much is left, shards grow towards this, since each one costs some work in every process that it passes. */
const MAX_SHARD_MS = 1000;
/** Near the end shards shrink towards this, so that all threads finish together. */
const MIN_SHARD_MS = 20;
/** These two bound a message's size. */
const MAX_REPLICATIONS = 20_000;
const MAX_SLICES = 500;

/** The replications that wait to be submitted, and the sizing of shards by measured cost. */
export class Backlog {
  /** In replications. */
  size = 0;
  /** A stack: the next slice is the last. */
  private readonly slices: Slice[] = [];
  private readonly msPerReplication = new Map<string, number>();
  /** What the latest replications took, as the guess for an unmeasured point. At first, shards hold one replication. */
  latestMs = Infinity;

  /** Puts slices in front of the rest, in the order given. */
  add(slices: readonly Slice[]): void {
    for (const slice of slices.toReversed()) this.slices.push(slice);
    this.size += totalCount(slices);
  }

  /** Empties the backlog, and returns what it held, in order. */
  drain(): Slice[] {
    this.size = 0;
    return this.slices.splice(0).reverse();
  }

  /** What a replication of a point takes. Undefined until one has ended. */
  readonly measuredMs = (key: string): number | undefined => this.msPerReplication.get(key);

  /** How many replications of a point make a shard. */
  shardSize(key: string): number {
    return Math.max(1, Math.floor(SHARD_MS / (this.measuredMs(key) ?? this.latestMs)));
  }

  measure(results: readonly SliceResult[]): void {
    for (const { key, wallMs, count } of results) this.msPerReplication.set(key, wallMs / count);
    if (results.length > 0) this.latestMs = results.reduce((ms, { wallMs }) => ms + wallMs, 0) / totalCount(results);
  }

  /** How long the next shard should take. */
  shardMs(threads: number): number {
    const leftMs = (this.size * this.latestMs) / threads;
    const long = Math.min(MAX_SHARD_MS, Math.max(SHARD_MS, leftMs / 8));
    return Math.max(MIN_SHARD_MS, Math.min(long, leftMs / 4));
  }

  /** The next shard's slices, of one point or of many cheap ones. The backlog must not be empty. */
  take(threads: number): Slice[] {
    const taken: Slice[] = [];
    let ms = this.shardMs(threads);
    let room = MAX_REPLICATIONS;
    while (this.slices.length > 0 && taken.length < MAX_SLICES && room > 0 && ms > 0) {
      const { point, from, count: waiting } = this.slices[this.slices.length - 1];
      const cost = Math.max(this.measuredMs(point.key) ?? this.latestMs, 1e-6);
      const affordable = Math.floor(ms / cost);
      if (affordable < 1 && taken.length > 0) break;
      const count = Math.min(Math.max(affordable, 1), waiting, room);
      this.slices.pop();
      if (count < waiting) this.slices.push({ point, from: from + count, count: waiting - count });
      taken.push({ point, from, count });
      this.size -= count;
      room -= count;
      ms -= count * cost;
    }
    return taken;
  }
}
