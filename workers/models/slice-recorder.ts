import type { Metrics } from '../../scenarios/kernel/index.ts';
import { failureText } from '../failure.ts';
import type { SliceResult } from '../shard.ts';
import { ColumnEncoder } from '../stored-columns.ts';

/** Gathers the values and errors of consecutive replications. */
export class SliceRecorder extends ColumnEncoder {
  /** By the replication's number. */
  private readonly errors = new Map<number, string>();

  /** `conceal` takes out of an error what must not be stored. */
  constructor(
    metrics: Metrics,
    private readonly from: number,
    private readonly conceal: (error: unknown) => unknown,
  ) {
    super(metrics);
  }

  /** Adds a failed row, also in the place of one that `add` has refused. */
  fail(error: unknown): void {
    this.failAfterwards(this.from + this.count++, error);
  }

  /** Fails a row that has been added already. One that has failed keeps its first error. */
  failAfterwards(replication: number, error: unknown): void {
    this.setFailed(replication - this.from);
    if (!this.errors.has(replication)) this.errors.set(replication, failureText(this.conceal(error)));
  }

  result(key: string, wallMs: number): Omit<SliceResult, 'cpuMs'> {
    const { from, count } = this;
    const errors = [...this.errors].filter(([failed]) => failed < from + count).sort(([a], [b]) => a - b);
    return { key, from, count, wallMs, ...this.finish(), errors };
  }
}
