/** The tidy tables of the public contract. */

import { bestAxes, choiceOf, goalMetrics } from '../search/best.ts';
import type { Analysis } from './analyse.ts';
import type { Axis, Cell, Point, SampleReader, StudyDescription } from './study-description.ts';

export const TABLE_NAMES = ['summary', 'replications', 'comparisons', 'robustness', 'best'] as const;
export type TableName = (typeof TABLE_NAMES)[number];

/** Whether a study has what a table is about. A table that does not apply has no rows. */
export function tableApplies(
  name: TableName,
  { compare, robustness, optimization }: Partial<Record<'compare' | 'robustness' | 'optimization', object | null>>,
): boolean {
  return Boolean({ summary: true, replications: true, comparisons: compare, robustness, best: optimization }[name]);
}

export type ColumnType = 'integer' | 'number' | 'boolean' | 'text';

export interface Column {
  readonly name: string;
  readonly type: ColumnType;
}

export interface Table {
  readonly columns: readonly Column[];
  /** May be read again; a large table is made as it is read. */
  rows(): Iterable<readonly Cell[]>;
}

/** The folders of an absolute path. They differ between machines, so an error keeps them only in the log and the notes. */
const FOLDERS = /(?<=^|[\s'"(]|file:\/\/)\/(?:[^\s'"/]+\/)+/g;

const columnsOf = (types: Record<string, ColumnType>): Column[] =>
  Object.entries(types).map(([name, type]) => ({ name, type }));

function axisType(axis: Axis, index: number, points: readonly Point[]): ColumnType {
  const all = (type: string): boolean =>
    points.every(({ values }) => values[index] === null || typeof values[index] === type);
  if (all('number')) return axis.integer ? 'integer' : 'number';
  return all('boolean') ? 'boolean' : 'text';
}

/** Returns what gives each further column a free name. To SQL, names that differ only in letter case are the same. */
function namer(prefix: string, names: readonly string[]): (wanted: string) => string {
  const taken = new Set(names.map((name) => name.toLowerCase()));
  return (wanted) => {
    let name = wanted;
    while (name === '' || taken.has(name.toLowerCase())) name = `${prefix}.${name}`;
    taken.add(name.toLowerCase());
    return name;
  };
}

/** Puts the point and its parameters in front of a table's own columns. */
function withPointColumns({ axes, points }: StudyDescription, own: readonly Column[]): Column[] {
  const nameOf = namer('param', ['point', ...own.map(({ name }) => name)]);
  const parameters = axes.map((axis, index) => ({ name: nameOf(axis.name), type: axisType(axis, index, points) }));
  return [{ name: 'point', type: 'text' }, ...parameters, ...own];
}

/** The cells that each of a point's rows starts with. */
const subjectOf = ({ id, values }: Point): readonly Cell[] => [id, ...values];

export function replicationsTable(study: StudyDescription, read: SampleReader): Table {
  const nameOf = namer('metric', ['point', 'replication', 'error', ...study.axes.map(({ name }) => name)]);
  const metrics = study.metrics.map(({ name }): Column => ({ name: nameOf(name), type: 'number' }));
  return {
    columns: withPointColumns(study, [
      { name: 'replication', type: 'integer' },
      ...metrics,
      { name: 'error', type: 'text' },
    ]),
    *rows() {
      for (const [index, point] of study.points.entries()) {
        const subject = subjectOf(point);
        for (const { from, stored, columns, errors } of read(index).blocks()) {
          for (let at = 0; at < stored.length; at++) {
            if (stored[at] === 0) continue;
            const row = subject.slice();
            row.push(from + at);
            for (const column of columns) row.push(Number.isNaN(column[at]) ? null : column[at]);
            row.push(
              errors
                .get(from + at)
                ?.split('\n', 1)[0]
                .replace(FOLDERS, '') ?? null,
            );
            yield row;
          }
        }
      }
    },
  };
}

export function summaryTable({ study, results }: Analysis): Table {
  const own = columnsOf({
    metric: 'text',
    n: 'integer',
    failed: 'integer',
    mean: 'number',
    sd: 'number',
    low: 'number',
    high: 'number',
    method: 'text',
    status: 'text',
  });
  return {
    columns: withPointColumns(study, own),
    *rows() {
      for (const { point, estimates } of results) {
        const subject = subjectOf(point);
        for (const [index, estimate] of estimates.entries()) {
          if (estimate === undefined) continue;
          const { n, failed, mean, sd, low, high, method, status } = estimate;
          yield subject.concat(study.metrics[index].name, n, failed, mean, sd, low, high, method, status);
        }
      }
    },
  };
}

export function comparisonsTable({ study, results }: Analysis): Table {
  const { compare, axes, points, metrics } = study;
  const own = columnsOf({
    metric: 'text',
    baseline: compare ? axisType(axes[compare.axis], compare.axis, points) : 'text',
    n: 'integer',
    difference: 'number',
    low: 'number',
    high: 'number',
    ratio: 'number',
    ratioLow: 'number',
    ratioHigh: 'number',
    verdict: 'text',
    status: 'text',
  });
  return {
    columns: withPointColumns(study, own),
    *rows() {
      for (const { point, comparisons = [] } of results) {
        const subject = subjectOf(point);
        for (const [index, comparison] of comparisons.entries()) {
          if (comparison === undefined) continue;
          const { n, difference, low, high, ratio, ratioLow, ratioHigh, verdict, status } = comparison;
          yield subject.concat(
            metrics[index].name,
            compare?.baseline ?? null,
            n,
            difference,
            low,
            high,
            ratio,
            ratioLow,
            ratioHigh,
            verdict,
            status,
          );
        }
      }
    },
  };
}

export function robustnessTable({ study, changesAt }: Analysis): Table {
  const own = columnsOf({
    metric: 'text',
    n: 'integer',
    change: 'number',
    low: 'number',
    high: 'number',
    withinTolerance: 'text',
    status: 'text',
  });
  return {
    columns: withPointColumns(study, own),
    *rows() {
      for (const [at, point] of study.points.entries()) {
        const subject = subjectOf(point);
        for (const [index, row] of changesAt(at).entries()) {
          if (row === undefined) continue;
          const { n, change, low, high, withinTolerance, status } = row;
          yield subject.concat(study.metrics[index].name, n, change, low, high, withinTolerance, status);
        }
      }
    },
  };
}

export function bestTable({ study, results }: Analysis): Table {
  const own = columnsOf({
    feasible: 'boolean',
    metric: 'text',
    n: 'integer',
    mean: 'number',
    low: 'number',
    high: 'number',
    designsTried: 'integer',
    status: 'text',
  });
  const [id, ...rest] = withPointColumns(study, own);
  return {
    columns: [id, ...bestAxes(study).map((axis) => rest[axis]), ...own],
    *rows() {
      for (const search of study.optimization?.searches ?? []) {
        const { point, estimates } = results[search.chosen];
        const subject = [point.id, ...choiceOf(study, search), search.feasible];
        for (const index of goalMetrics(study)) {
          const { n = 0, mean = null, low = null, high = null, status = null } = estimates[index] ?? {};
          yield subject.concat(study.metrics[index].name, n, mean, low, high, search.tried.length, status);
        }
      }
    },
  };
}

/** A table as flat objects, as its JSON export has them. */
export function* recordsOf(table: Table): Generator<Record<string, Cell>> {
  for (const row of table.rows()) yield Object.fromEntries(table.columns.map(({ name }, at) => [name, row[at]]));
}
