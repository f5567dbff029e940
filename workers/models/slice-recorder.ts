import type { Metric, Metrics } from '../../scenarios/kernel/index.ts';
import { failureText } from '../failure.ts';
import type { SliceResult } from '../shard.ts';

function checkedValue(name: string, metric: Metric, measurements: Record<string, unknown>): number | null {
  const given = measurements[name];
  if (given === undefined || given === null) {
    if (metric.optional) return null;
    throw new Error(
      `run gave no value for the metric ${name}, only for: ${Object.keys(measurements).join(', ') || 'nothing'}`,
    );
  }
  const value = metric.kind === 'proportion' && typeof given === 'boolean' ? Number(given) : given;
  if (typeof value !== 'number')
    throw new Error(`the metric ${name} must be a number, but its type is ${typeof value}`);
  if (!Number.isFinite(value)) throw new Error(`the metric ${name} is ${value}`);
  if (metric.kind === 'proportion' && value !== 0 && value !== 1) {
    throw new Error(`the metric ${name} is a proportion, so it must be 0 or 1, not ${value}`);
  }
  // JSON has no negative zero, and a result must not depend on whether it travelled as JSON.
  return value + 0;
}

/** Checks what consecutive replications return, and gathers it in columns. */
export class SliceRecorder {
  count = 0;
  private readonly from: number;
  private readonly conceal: (error: unknown) => unknown;
  private readonly columns: { name: string; metric: Metric; values: (number | null)[] }[];
  private readonly errors: SliceResult['errors'] = [];
  private readonly tailWeights: number[] = [];

  /** `conceal` takes out of an error what must not be stored. */
  constructor(metrics: Metrics, from: number, conceal: (error: unknown) => unknown) {
    this.from = from;
    this.conceal = conceal;
    this.columns = Object.entries(metrics).map(([name, metric]) => ({ name, metric, values: [] }));
  }

  /** Throws if a metric is missing or no finite number; `fail` then takes the row's place. */
  add(measurements: unknown): void {
    if (typeof measurements !== 'object' || measurements === null) {
      throw new Error(`run must return an object of metrics, such as { ${this.columns[0].name}: 1 }`);
    }
    for (const { name, metric, values } of this.columns) {
      values[this.count] = checkedValue(name, metric, measurements as Record<string, unknown>);
    }
    this.count++;
  }

  fail(error: unknown): void {
    for (const { values } of this.columns) values[this.count] = null;
    this.errors.push([this.from + this.count++, failureText(this.conceal(error))]);
  }

  /** Fails rows that have been added already. A row that has failed keeps its first error. */
  failAfterwards(errors: ReadonlyMap<number, unknown>): void {
    const failed = new Set(this.errors.map(([replication]) => replication));
    for (const [replication, error] of errors) {
      const row = replication - this.from;
      if (row >= this.count || failed.has(replication)) continue;
      for (const { values } of this.columns) values[row] = null;
      this.errors.push([replication, failureText(this.conceal(error))]);
    }
    this.errors.sort(([a], [b]) => a - b);
  }

  dropLatest(): void {
    this.count--;
    for (const { values } of this.columns) values.length = this.count;
    if (this.errors.at(-1)?.[0] === this.from + this.count) this.errors.pop();
  }

  /** For the latest row. */
  noteTailWeight(weight: number): void {
    if (weight > 0) this.tailWeights[this.count - 1] = weight;
  }

  result(key: string, wallMs: number): Omit<SliceResult, 'cpuMs'> {
    const values = Object.fromEntries(this.columns.map((column) => [column.name, column.values]));
    const { from, count, errors } = this;
    const tailWeights =
      this.tailWeights.length === 0 ? undefined : Array.from({ length: count }, (_, at) => this.tailWeights[at] ?? 0);
    return { key, from, count, wallMs, values, tailWeights, errors };
  }
}
