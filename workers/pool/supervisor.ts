import { totalmem } from 'node:os';
import { readTimeouts, type Timeouts } from '../../support/timeouts.ts';
import type { ShardResult } from '../shard.ts';
import { HostedPool } from './hosted-pool.ts';
import { runOneByOne } from './one-by-one.ts';
import type { Pool, Task } from './pool.ts';
import { Slots } from './slots.ts';

export interface Resources {
  readonly threads: number;
  /** The resident memory that the threads may take together. */
  readonly memoryMegabytes?: number;
  readonly timeouts?: Timeouts;
}

/** Stops short of the limit of the machine or container, whose own remedy may be to kill every process in it. */
const defaultMemoryBytes = (): number => 0.85 * Math.min(totalmem(), process.constrainedMemory() || Infinity);

/** A thread never unloads a bundle, so a worker that has served this many scenarios starts afresh. */
const MOST_BUNDLES = 50;

/** Runs shards in child processes, and outlives whatever a model does to them. */
export class Supervisor implements Pool {
  private readonly threads: number;
  private readonly memoryBytes: number;
  private readonly silenceMs: number;
  private readonly slots: Slots;
  private readonly pools = new Set<HostedPool>();
  private readonly bundles = new Set<string>();
  private shared?: HostedPool;
  private destroyed = false;

  constructor({ threads, memoryMegabytes, timeouts = readTimeouts() }: Resources) {
    this.silenceMs = timeouts.silenceMs;
    this.threads = threads;
    this.memoryBytes = memoryMegabytes === undefined ? defaultMemoryBytes() : memoryMegabytes * 2 ** 20;
    this.slots = new Slots(threads);
  }

  /** Starts the threads ahead of the first shard. */
  warmUp(): this {
    this.sharedPool();
    return this;
  }

  run(task: Task): Promise<ShardResult> {
    const { alone, code } = task.shard;
    const afresh = this.bundles.add(code).size > MOST_BUNDLES;
    if (afresh) this.bundles.clear();
    const exclusive = alone === 'worker' || afresh;
    return this.slots.with(exclusive ? this.threads : 1, async () => {
      // Idle threads hold memory too.
      if (exclusive) await this.shared?.destroy();
      if (alone === undefined || alone === 'thread') return this.sharedPool().run(task);
      const pool = this.start(1);
      return runOneByOne(pool, task).finally(() => pool.destroy());
    });
  }

  async destroy(): Promise<void> {
    this.destroyed = true;
    await Promise.all([...this.pools].map((pool) => pool.destroy()));
  }

  private sharedPool(): HostedPool {
    if (this.shared === undefined || this.shared.ended) this.shared = this.start(this.threads);
    return this.shared;
  }

  private start(threads: number): HostedPool {
    if (this.destroyed) throw new Error('the supervisor has been destroyed');
    for (const pool of this.pools) if (pool.ended) this.pools.delete(pool);
    const pool = new HostedPool(threads, this.memoryBytes, this.silenceMs);
    this.pools.add(pool);
    return pool;
  }
}
