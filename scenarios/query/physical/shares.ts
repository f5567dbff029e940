/** How rows spread over the tasks of a stage. Shares add up to 1. */
import { expm1, log1p, sum } from '../../kernel/index.ts';
import { LIMITS } from '../limits.ts';

export type Shares = readonly number[];

export const equalShares = (tasks: number): Shares => new Array<number>(tasks).fill(1 / tasks);

/** Shares in proportion to `weights`, or `otherwise` if all are 0. */
export function sharesOf(weights: readonly number[], otherwise: Shares): Shares {
  const total = sum(weights);
  return total > 0 ? weights.map((weight) => weight / total) : otherwise;
}

/** Hashing on a key of `ndv` values, of which the commonest has `topFraction` of the rows and goes to partition 0. */
export function hashShares(partitions: number, ndv: number, topFraction: number): Shares {
  const used = Math.min(partitions, Math.ceil(ndv));
  const largest = Math.max(topFraction, 1 / used);
  const shares = new Array<number>(partitions).fill(0).fill((1 - largest) / (used - 1), 1, used);
  shares[0] = largest;
  return shares;
}

/** A rounding error does not add a piece. */
export const pieces = (mb: number, mbEach: number): number => Math.max(1, Math.ceil((mb / mbEach) * (1 - 1e-12)));

export const partitionCount = (mb: number, mbEach: number): number => Math.min(LIMITS.partitions, pieces(mb, mbEach));

/** The distinct groups that are expected among `rows` rows, each drawn from `groups` equally likely ones. */
export function preAggregatedRows(rows: number, groups: number): number {
  return Math.min(rows, groups <= 1 ? groups : -groups * expm1(rows * log1p(-1 / groups)));
}
