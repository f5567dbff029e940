import { sum } from '../../kernel/index.ts';

/** A task that combines partial aggregates. */
export interface Combiner {
  /** The tasks of the level below that it reads. */
  readonly sources: readonly number[];
  readonly rowsRead: number;
  readonly rows: number;
  /** Where it would best run. */
  readonly node?: number;
}

export type Level = readonly Combiner[];

/** The most levels that `treeLevels` can give. */
export function maxLevels(producers: number, fanIn: number): number {
  return producers > fanIn ? 1 + maxLevels(Math.ceil(producers / fanIn), fanIn) : 1;
}

/**
 * The levels between producers of partial aggregates and the one task that finishes them: a task for each node that
 * holds any, then groups of `fanIn` while more than that many remain. A level is kept only if it halves the rows.
 */
export function treeLevels(
  producers: readonly { readonly rows: number; readonly node: number }[],
  groups: number,
  fanIn: number,
): Level[] {
  const levels: Level[] = [];
  let below: readonly number[] = producers.map(({ rows }) => rows);
  function add(batches: readonly Pick<Combiner, 'sources' | 'node'>[]): boolean {
    const level = batches.map((batch) => {
      const rowsRead = sum(batch.sources.map((source) => below[source]));
      return { ...batch, rowsRead, rows: Math.min(rowsRead, groups) };
    });
    const rows = level.map((combiner) => combiner.rows);
    // Two tasks that hold all groups halve the rows exactly, but for rounding.
    if (!(sum(rows) > 0 && sum(rows) <= (sum(below) / 2) * (1 + 1e-12))) return false;
    levels.push(level);
    below = rows;
    return true;
  }

  const byNode = new Map<number, number[]>();
  for (const [task, { rows, node }] of producers.entries()) {
    if (rows === 0) continue;
    if (!byNode.has(node)) byNode.set(node, []);
    byNode.get(node)?.push(task);
  }
  add([...byNode].sort(([a], [b]) => a - b).map(([node, sources]) => ({ node, sources })));
  while (below.length > fanIn) {
    const tasks = [...below.keys()];
    const batches = Array.from({ length: Math.ceil(tasks.length / fanIn) }, (_, at) => ({
      sources: tasks.slice(at * fanIn, (at + 1) * fanIn),
    }));
    if (!add(batches)) break;
  }
  return levels;
}
