import type { Shard, ShardResult } from '../../workers/shard.ts';

export interface Collected {
  /** In any order, and possibly more than once. */
  readonly results: readonly ShardResult[];
  /** The ids of shards that may never be answered. */
  readonly lost: readonly number[];
}

/** Carries shards to threads and results back. It stores nothing, and may lose or repeat either. */
export interface Executor {
  /** For provenance. */
  readonly description: string;
  /** How many shards can run at once just now. */
  readonly threads: number;
  submit(shards: readonly Shard[]): Promise<void>;
  /** Waits for news, but never much longer than COLLECT_MS. */
  collect(): Promise<Collected>;
  /** Abandons whatever still runs. */
  close(): Promise<void>;
}

export const COLLECT_MS = 200;
