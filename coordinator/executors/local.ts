import { counted } from '../../analysis/wording.ts';
import { IncompleteError, messageOf } from '../../workers/errors.ts';
import { ShardPool } from '../../workers/pool.ts';
import type { Shard, ShardResult } from '../../workers/shard.ts';
import { COLLECT_MS, type Collected, type Executor } from './executor.ts';

/** A pool of threads in this process. */
export class LocalExecutor implements Executor {
  readonly description: string;
  readonly threads: number;
  private readonly pool: ShardPool;
  private readonly contents: ReadonlyMap<string, string>;
  private readonly results: ShardResult[] = [];
  private crash?: IncompleteError;
  private wake = (): void => {};

  constructor(threads: number, contents: ReadonlyMap<string, string>) {
    this.description = `${counted(threads, 'thread')} in the coordinator`;
    this.threads = threads;
    this.contents = contents;
    this.pool = new ShardPool(threads, (error) => this.fail(error));
  }

  async submit(shards: readonly Shard[]): Promise<void> {
    for (const shard of shards) {
      this.pool
        .run(shard, (hash) => this.contents.get(hash) as string)
        .then(
          (result) => {
            this.results.push(result);
            this.wake();
          },
          (error) => this.fail(error),
        );
    }
  }

  async collect(): Promise<Collected> {
    if (this.results.length === 0 && this.crash === undefined) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, COLLECT_MS);
        this.wake = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    if (this.results.length === 0 && this.crash !== undefined) throw this.crash;
    return { results: this.results.splice(0), lost: [] };
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }

  private fail(error: unknown): void {
    this.crash ??= new IncompleteError(`The model took its thread down: ${messageOf(error)}.`);
    this.wake();
  }
}
