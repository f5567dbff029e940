import { ln, sum } from '../../kernel/index.ts';
import type { Expression } from '../logical/expression.ts';
import { preAggregatedRows, type Shares, sharesOf } from './shares.ts';
import { BYTES_PER_MB, type PlannedStage, type Purpose } from './stage.ts';

/** Rows on their way through a stage that can still take operators. */
export interface Flow {
  readonly stage: PlannedStage;
  readonly rows: number;
  /** Bytes a row. */
  readonly width: number;
  readonly shares: Shares;
  /** The keys by which the rows are known to be spread over the tasks. */
  readonly hashedOn?: readonly Expression[];
}

export const mbOf = ({ rows, width }: Pick<Flow, 'rows' | 'width'>): number => (rows * width) / BYTES_PER_MB;

/** Adds to each task the cycles that its rows cost. */
export function charge({ stage, rows, shares }: Flow, cyclesFor: (rows: number) => number): void {
  for (const [task, share] of shares.entries()) stage.cycles[task] += cyclesFor(rows * share);
}

export const comparisonsToSort = (rows: number): number => (rows * ln(Math.max(2, rows))) / Math.LN2;

/** Each task turns its rows into as many as `rowsFrom` says. */
export function perTask(flow: Flow, rowsFrom: (rows: number) => number): Flow {
  const rows = flow.shares.map((share) => rowsFrom(flow.rows * share));
  return { ...flow, rows: sum(rows), shares: sharesOf(rows, flow.shares) };
}

export const preAggregated = (flow: Flow, groups: number, width: number): Flow => ({
  ...perTask(flow, (rows) => preAggregatedRows(rows, groups)),
  width,
});

/** Ends the flow's stage. */
export function write({ stage, rows, width, shares }: Flow, purpose: Purpose): PlannedStage {
  stage.output = { purpose, rows, width, shares };
  return stage;
}

/** Sends the rows to the tasks of `stage`, by `shares`. */
export function send(flow: Flow, stage: PlannedStage, shares: Shares): Flow {
  stage.inputs.push({ kind: 'partition', stage: write(flow, 'shuffle'), shares });
  return { stage, rows: flow.rows, width: flow.width, shares };
}
