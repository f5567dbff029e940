import type { Column, Expression } from './expression.ts';
import { type DistinctValues, ndvOf, selectivityOf, successiveShares } from './selectivity.ts';
import { type Aggregate, type Compute, type Conjunct, type Join, type Node, nodesOf, type Scan } from './tree.ts';

/** The factor by which the estimated selectivity of the predicate with this name is wrong. */
export type EstimateError = (predicate: string) => number;

export const NO_ERROR: EstimateError = () => 1;

export const hasTableFilter = (node: Node): node is Scan =>
  node.kind === 'scan' && node.filter.some(({ columns }) => columns.length > 0);

/**
 * Row counts, estimated or true. Every conjunct gets its selectivity once, from the plan in which all are pushed down.
 * So any other plan of the query ends with the same rows, wherever it applies them.
 */
export class Sizes {
  private readonly shares = new Map<Conjunct, number>();
  private readonly computedNdv = new Map<Column, number>();
  private readonly counted = new WeakMap<Node, number>();

  constructor(pushedDown: Node, error: EstimateError) {
    for (const node of nodesOf(pushedDown)) {
      if (node.kind === 'join') this.weighJoin(node, error);
      if (node.kind === 'aggregate' || node.kind === 'compute') this.countValues(node);
      this.weigh(node.filter, hasTableFilter(node) ? error(`filter ${node.id}`) : 1);
    }
  }

  readonly ndv: DistinctValues = (column) => column.statistics?.ndv ?? (this.computedNdv.get(column) as number);

  keyNdv(keys: readonly Expression[]): number {
    return keys.reduce((product, { columns }) => product * ndvOf(columns, this.ndv), 1);
  }

  selectivity(conjuncts: readonly Conjunct[]): number {
    return conjuncts.reduce((product, conjunct) => product * (this.shares.get(conjunct) as number), 1);
  }

  rows(node: Node): number {
    return this.unfilteredRows(node) * this.selectivity(node.filter);
  }

  /** The rows that reach the node's own filter. */
  unfilteredRows(node: Node): number {
    const rows = this.counted.get(node) ?? this.count(node);
    this.counted.set(node, rows);
    return rows;
  }

  /** The share of a table that lies in the directories which its filter allows, or undefined if it rules none out. */
  partitionShare({ table, filter }: Scan): number | undefined {
    const pruning = filter.filter(
      ({ columns }) => columns.length === 1 && columns[0].statistics?.name === table.partitionedBy,
    );
    if (pruning.length === 0) return undefined;
    const kept = this.selectivity(filter);
    // A wrong estimate is attributed to the other conjuncts, as far as they can account for it.
    return pruning.length === filter.length ? kept : Math.max(kept, selectivityOf(pruning, this.ndv));
  }

  private count(node: Node): number {
    switch (node.kind) {
      case 'scan':
        return node.table.rows;
      case 'join': {
        const left = this.rows(node.left);
        const conjuncts = [...node.equalities.map(({ conjunct }) => conjunct), ...node.condition];
        const matches = left * (this.rows(node.right) * this.selectivity(conjuncts));
        return node.outer ? Math.max(left, matches) : matches;
      }
      case 'aggregate':
        return this.groups(node);
      case 'compute':
        return this.rows(node.input);
      case 'order':
        return Math.min(node.limit, this.rows(node.input));
    }
  }

  private groups({ input, keys, narrowedBy }: Aggregate): number {
    if (keys.length === 0) return 1;
    const narrowing = this.selectivity(narrowedBy);
    if (narrowing === 0) return 0;
    return Math.min(this.rows(input), this.keyNdv(keys.map(({ value }) => value)) * narrowing);
  }

  /** A computed value is taken to differ in each row. */
  private countValues(node: Aggregate | Compute): void {
    for (const column of node.columns) {
      if (column.statistics === undefined && !this.computedNdv.has(column))
        this.computedNdv.set(column, Math.max(1, this.unfilteredRows(node)));
    }
  }

  private weigh(conjuncts: readonly Conjunct[], factor: number): void {
    let estimated = 1;
    let kept = 1;
    for (const [at, share] of successiveShares(conjuncts, this.ndv).entries()) {
      estimated *= share;
      const now = Math.min(1, estimated * factor);
      this.shares.set(conjuncts[at], kept === 0 ? 0 : now / kept);
      kept = now;
    }
  }

  private weighJoin({ equalities, condition }: Join, error: EstimateError): void {
    const seen = new Set<string>();
    for (const { conjunct } of equalities) {
      if (seen.has(conjunct.id)) this.shares.set(conjunct, 1);
      else this.weigh([conjunct], error(`join ${conjunct.id}`));
      seen.add(conjunct.id);
    }
    this.weigh(condition, 1);
  }
}

/** The largest ratio, either way, of true to estimated rows. */
export function maxQError(root: Node, estimates: Sizes, truth: Sizes): number {
  const ratio = (a: number, b: number): number => Math.max(1, a, b) / Math.max(1, Math.min(a, b));
  return nodesOf(root).reduce(
    (most, node) =>
      Math.max(
        most,
        ratio(estimates.unfilteredRows(node), truth.unfilteredRows(node)),
        ratio(estimates.rows(node), truth.rows(node)),
      ),
    1,
  );
}
