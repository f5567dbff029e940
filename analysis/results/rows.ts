/** The rows of the tables, for scripts. Each also has a member for every parameter that varies. */

import type { Change } from './change.ts';
import type { Comparison } from './comparison.ts';
import type { Cell } from './study-description.ts';
import type { Estimate } from './summary.ts';

type Row<Own> = { readonly point: string } & Own & { readonly [column: string]: Cell };

export type SummaryRow = Row<{ readonly metric: string } & Omit<Estimate, 'doubt'>>;

export type ComparisonRow = Row<{ readonly metric: string; readonly baseline: Cell } & Comparison>;

export type RobustnessRow = Row<{ readonly metric: string } & Change>;

/** `feasible` is null while the search is unfinished, and so is a searched parameter that changed no result. */
export type BestRow = Row<
  { readonly feasible: boolean | null; readonly metric: string; readonly designsTried: number } & Pick<
    Estimate,
    'n' | 'mean' | 'low' | 'high' | 'status'
  >
>;

/** This has a member for every metric too. */
export type ReplicationRow = Row<{ readonly replication: number; readonly error: string | null }>;

export interface Rows {
  summary: SummaryRow;
  comparisons: ComparisonRow;
  robustness: RobustnessRow;
  best: BestRow;
  replications: ReplicationRow;
}
