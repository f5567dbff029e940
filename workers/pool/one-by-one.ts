import type { ShardResult, SliceResult } from '../shard.ts';
import { emptyResult, type Pool, type Task } from './pool.ts';

function extend(slice: SliceResult, next: SliceResult): void {
  if (next.tailWeights !== undefined) slice.tailWeights ??= new Array(slice.count).fill(0);
  slice.tailWeights?.push(next.tailWeights?.[0] ?? 0);
  slice.count += next.count;
  slice.wallMs += next.wallMs;
  slice.cpuMs += next.cpuMs;
  slice.errors.push(...next.errors);
  for (const [name, column] of Object.entries(slice.values)) column.push(...next.values[name]);
}

const disagree = (earlier: ShardResult['reads'] = {}, later: ShardResult['reads'] = {}): boolean =>
  Object.entries(later).some(([name, state]) => (earlier[name] ?? state) !== state);

/** Runs a shard a replication at a time. Should the pool's process go down, the culprit is known and the rest is kept. */
export async function runOneByOne(pool: Pool, task: Task): Promise<ShardResult> {
  const { shard } = task;
  const whole = emptyResult(shard);
  const deadline = performance.now() + shard.budgetMs;
  for (const { point, from, count } of shard.slices) {
    for (let replication = from; replication < from + count; replication++) {
      const single = { ...shard, slices: [{ point, from: replication, count: 1 }] };
      const { slices, halt, reads } = await pool.run({ ...task, shard: single });
      // A result's rows all come from the states in its `reads`. The next shard reports the new ones.
      if (disagree(whole.reads, reads)) return whole;
      if (reads !== undefined) whole.reads = { ...whole.reads, ...reads };
      if (slices.length === 0) return { ...whole, halt: halt && { ...halt, at: { key: point.key, replication } } };
      if (replication === from) whole.slices.push(slices[0]);
      else extend(whole.slices[whole.slices.length - 1], slices[0]);
      if (performance.now() > deadline) return whole;
    }
  }
  return whole;
}
