/** The tables that a run can have, under the names that their files and `export --table` use. */
import { COMPARISONS, REPLICATIONS, ROBUSTNESS, SUMMARY } from '../../analysis/results/tables.ts';
import { BEST } from '../../analysis/search/best.ts';

export const TABLES = {
  summary: SUMMARY,
  replications: REPLICATIONS,
  comparisons: COMPARISONS,
  robustness: ROBUSTNESS,
  best: BEST,
};

/**
 * The name of one of a run's tables.
 *
 * @example
 * const name: TableName = 'comparisons';
 * console.log(run.rows(name));
 */
export type TableName = keyof typeof TABLES;

export const TABLE_NAMES = Object.keys(TABLES) as readonly TableName[];
