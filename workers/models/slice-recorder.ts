import type { Metrics } from '../../scenarios/kernel/index.ts';
import { failureText } from '../failure.ts';
import type { SliceResult } from '../shard.ts';
import { ColumnEncoder, type SideColumn } from '../stored-columns.ts';

/** Gathers the values and errors of consecutive replications. */
export class SliceRecorder {
  count = 0;
  private readonly from: number;
  private readonly conceal: (error: unknown) => unknown;
  private readonly columns: ColumnEncoder;
  private readonly errors: SliceResult['errors'] = [];

  /** `conceal` takes out of an error what must not be stored. */
  constructor(metrics: Metrics, from: number, conceal: (error: unknown) => unknown) {
    this.from = from;
    this.conceal = conceal;
    this.columns = new ColumnEncoder(metrics);
  }

  /** Throws if a metric is missing or no finite number; `fail` then takes the row's place. */
  add(measurements: unknown): void {
    this.columns.setRow(this.count, measurements);
    this.count++;
  }

  fail(error: unknown): void {
    this.columns.setFailed(this.count);
    this.errors.push([this.from + this.count++, failureText(this.conceal(error))]);
  }

  /** Fails rows that have been added already. A row that has failed keeps its first error. */
  failAfterwards(errors: ReadonlyMap<number, unknown>): void {
    const failed = new Set(this.errors.map(([replication]) => replication));
    for (const [replication, error] of errors) {
      const row = replication - this.from;
      if (row >= this.count || failed.has(replication)) continue;
      this.columns.setFailed(row);
      this.errors.push([replication, failureText(this.conceal(error))]);
    }
    this.errors.sort(([a], [b]) => a - b);
  }

  dropLatest(): void {
    this.count--;
    if (this.errors.at(-1)?.[0] === this.from + this.count) this.errors.pop();
  }

  /** For the latest row. */
  note(name: SideColumn, value: number): void {
    this.columns.setSide(name, this.count - 1, value);
  }

  result(key: string, wallMs: number): Omit<SliceResult, 'cpuMs'> {
    const { from, count, errors } = this;
    return { key, from, count, wallMs, ...this.columns.finish(count), errors };
  }
}
