/** A point's replications by metric, for statistics that go over them several times. */
import { createHash } from 'node:crypto';
import { lengthOf, type Series, wherePresent } from '../statistics/series.ts';
import type { Sample } from './study-description.ts';

/** The first of some replications that gave no values, with what happened to it, and how many there are. */
export interface FailedReplications {
  readonly replication: number;
  readonly message: string;
  readonly count: number;
}

/** Holds decoded blocks, in memory or in a scratch file, so that each pass over them need not parse the log again. */
export interface BlockStore {
  /** Returns the way to get the values back, which works until the store is cleared. */
  put(values: Float64Array): () => Float64Array;
  clear(): void;
}

export const IN_MEMORY: BlockStore = { put: (values) => () => values, clear: () => {} };

/** One metric by replication, from number 0 on. NaN stands for no value. */
export interface Column extends Series {
  readonly length: number;
  /** How many replications gave a value. */
  readonly n: number;
}

export interface Columns extends Pick<Sample, 'starts'> {
  /** How many replications have a row, whether they succeeded or failed. */
  readonly rows: number;
  readonly byMetric: readonly Column[];
  /** Equal for points whose replications all gave the same values. */
  readonly fingerprint: number;
  readonly failure?: FailedReplications;
  readonly abandonment?: FailedReplications;
  /** The greatest of the replications' tail weights. */
  readonly tailWeight?: number;
}

/** `earlier` is about replications with lower numbers. */
function failuresOf(
  messages: ReadonlyMap<number, string>,
  earlier?: FailedReplications,
): FailedReplications | undefined {
  if (messages.size === 0) return earlier;
  if (earlier !== undefined) return { ...earlier, count: earlier.count + messages.size };
  let replication = Infinity;
  for (const number of messages.keys()) replication = Math.min(replication, number);
  return { replication, message: messages.get(replication) as string, count: messages.size };
}

function valuesIn(column: Float64Array): number {
  let n = 0;
  for (let at = 0; at < column.length; at++) if (!Number.isNaN(column[at])) n++;
  return n;
}

/** Reads a sample once, and leaves its values in `store`. */
export function columnsOf(sample: Sample, metrics: number, store = IN_MEMORY): Columns {
  const kept = Array.from({ length: metrics }, () => ({ n: 0, blocks: [] as (() => Float64Array)[] }));
  const hash = createHash('sha256');
  let [rows, length, tailWeight] = [0, 0, 0];
  let failure: FailedReplications | undefined;
  for (const { stored, columns, errors, tailWeight: weight = 0 } of sample.blocks()) {
    tailWeight = Math.max(tailWeight, weight);
    rows += stored.reduce((sum, flag) => sum + flag, 0);
    length += stored.length;
    failure = failuresOf(errors, failure);
    for (const [metric, column] of columns.entries()) {
      hash.update(column);
      kept[metric].n += valuesIn(column);
      kept[metric].blocks.push(store.put(column));
    }
  }
  return {
    rows,
    byMetric: kept.map(({ n, blocks }) => ({ n, length, blocks: blocks.length, block: (index) => blocks[index]() })),
    fingerprint: hash.digest().readUIntBE(0, 6),
    failure,
    abandonment: failuresOf(sample.abandoned),
    tailWeight,
    starts: sample.starts,
  };
}

/** A copy that can still be read once its block store is cleared. */
export function inMemory(column: Column): Column {
  const blocks = Array.from({ length: column.blocks }, (_, index) => column.block(index));
  return { ...column, block: (index) => blocks[index] };
}

/** The values that the replications gave, in order. */
export const valuesOf = (column: Column): Series => (column.n === column.length ? column : wherePresent(column));

export interface Pairs {
  readonly n: number;
  readonly x: Series;
  readonly y: Series;
}

/** The values of the replications that both columns have. */
export function pairsOf(x: Column, y: Column): Pairs {
  if (x.n === x.length && y.n === y.length && x.n === y.n) return { n: x.n, x, y };
  const paired = wherePresent(x, y);
  return { n: lengthOf(paired), x: paired, y: wherePresent(y, x) };
}
