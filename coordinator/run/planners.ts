/** The planners that a study can ask for, and the tables that a run can have. */

import type { TableDefinition } from '../../analysis/results/table-definition.ts';
import {
  COMPARISONS,
  type ComparisonRow,
  REPLICATIONS,
  type ReplicationRow,
  ROBUSTNESS,
  type RobustnessRow,
  SUMMARY,
  type SummaryRow,
} from '../../analysis/results/tables.ts';
import type { BestRow } from '../planners/optimize/answer.ts';
import { optimizePlanner } from '../planners/optimize/planner.ts';
import type { PlannerDefinition } from '../planners/planner.ts';
import { replicationsPlanner } from '../planners/replications.ts';
import { type Axis, axisNames, type Values } from '../study/grid.ts';
import type { PlannerSection } from '../study/section.ts';
import { plannerAxes, type Study } from '../study/study.ts';

/** A study that has the section of none of these gets `replicationsPlanner`. @internal */
export const PLANNERS: readonly PlannerDefinition[] = [optimizePlanner];

/** The rows of each table, under the name that its file and `export --table` use. */
export interface Rows {
  summary: SummaryRow;
  replications: ReplicationRow;
  comparisons: ComparisonRow;
  robustness: RobustnessRow;
  best: BestRow;
}

/**
 * The name of one of a run's tables.
 *
 * @example
 * const name: TableName = 'comparisons';
 * console.log(run.rows(name));
 */
export type TableName = keyof Rows;

/** @internal */
export function allTables(): Map<TableName, TableDefinition> {
  const tables = { summary: SUMMARY, replications: REPLICATIONS, comparisons: COMPARISONS, robustness: ROBUSTNESS };
  for (const planner of PLANNERS) Object.assign(tables, planner.tables);
  return new Map(Object.entries(tables) as [TableName, TableDefinition][]);
}

/** @internal */
export const plannerSections = (): PlannerSection[] => PLANNERS.flatMap(({ section }) => section ?? []);

/** What a study holds under a section's key, if anything. */
const valueIn = (study: Study, key = ''): unknown => (study as Values)[key] ?? undefined;

/** The names of the tables that a study has. @internal */
export const tablesOf = (study: Study): TableName[] =>
  [...allTables()].flatMap(([name, { needs }]) => (needs && valueIn(study, needs.section) === undefined ? [] : name));

/** A study's planner, what its section holds, and the axes along which it chooses. @internal */
export function plannerOf(study: Study): { definition: PlannerDefinition; section: unknown; axes: Axis[] } {
  const definition = PLANNERS.find(({ section }) => valueIn(study, section?.key) !== undefined) ?? replicationsPlanner;
  return { definition, section: valueIn(study, definition.section?.key), axes: plannerAxes(study, plannerSections()) };
}

/** All parameters that may differ between the points of a run. @internal */
export const variedNames = (study: Study): string[] => [
  ...axisNames(study),
  ...plannerOf(study).axes.map(({ name }) => name),
];
