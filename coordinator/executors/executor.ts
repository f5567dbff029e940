import type { Lingering, Shard, ShardResult } from '../../workers/shard.ts';
import type { Progress } from '../dispatch/progress.ts';

export interface Straggler extends Lingering {
  readonly host: string;
}

export interface Collected {
  /** In any order, and possibly more than once. */
  readonly results: readonly ShardResult[];
  /** The ids of shards that may never be answered. */
  readonly lost: readonly number[];
  /** Those of the lost whose worker vanished while it ran them. */
  readonly deserted: readonly number[];
  /** All the replications that have been running for a second or more. */
  readonly stragglers: readonly Straggler[];
}

/** Carries shards to threads and results back. It stores nothing, and may lose or repeat either. */
export interface Executor {
  /** For provenance. */
  readonly description: string;
  /** How many shards of this study can run at once just now. */
  readonly threads: number;
  submit(shards: readonly Shard[]): Promise<void>;
  /** Waits for news, but never much longer than COLLECT_MS. */
  collect(): Promise<Collected>;
  /** These shards are no longer needed. */
  withdraw(ids: readonly number[]): void;
  /** For whoever asks how the study is doing. */
  advertise(progress: Progress): void;
  /** Abandons whatever still runs. */
  close(): Promise<void>;
}

export const COLLECT_MS = 200;
