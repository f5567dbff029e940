import { Phase } from './cursor.ts';
import { Halting } from './failure.ts';
import { thisMachine, threadCpuMs } from './machine.ts';
import type { Model, Replicate, Surroundings } from './model.ts';
import type { Shard, ShardResult, Slice, SliceResult } from './shard.ts';
import { SliceRecorder } from './slice-recorder.ts';

const toMicroseconds = (ms: number): number => Math.round(ms * 1000) / 1000;

async function runSlice(
  model: Model,
  { point, from, count }: Slice,
  shard: Shard,
  deadline: number,
  surroundings: Surroundings,
): Promise<Omit<SliceResult, 'cpuMs'>> {
  const { reads } = surroundings;
  const began = performance.now();
  const recorder = new SliceRecorder(model.metrics, from);
  let replicate: Replicate | undefined;
  do {
    const replication = from + recorder.count;
    try {
      replicate ??= await model.prepare(point, shard, surroundings);
      surroundings.cursor.run(replication);
      const outcome = replicate(replication);
      recorder.add(outcome instanceof Promise ? await outcome : outcome);
    } catch (error) {
      if (error instanceof Halting) throw error;
      recorder.fail(reads?.conceal(error) ?? error);
    }
    recorder.noteTailWeight(model.takeTailWeight?.() ?? 0);
    if (reads?.mustStop) {
      // A result's rows all come from the states in its `reads`. The next shard reports the new ones.
      recorder.dropLatest();
      break;
    }
  } while (recorder.count < count && performance.now() <= deadline);
  return recorder.result(point.key, toMicroseconds(performance.now() - began));
}

/** Runs a shard in this thread. Both executors, and `replay`, end here. */
export async function runShard(model: Model, shard: Shard, surroundings: Surroundings): Promise<ShardResult> {
  const began = performance.now();
  const cpuMs = model.cpuMs ?? threadCpuMs;
  const cpuBefore = cpuMs();
  const deadline = began + shard.budgetMs;
  const finished = [];
  for (const [index, slice] of shard.slices.entries()) {
    surroundings.cursor.enter(Phase.preparing, index, slice.from);
    finished.push(await runSlice(model, slice, shard, deadline, surroundings));
    if (performance.now() > deadline || surroundings.reads?.mustStop) break;
  }
  // The CPU clock is too coarse for a cheap slice, so the shard's reading is shared out by wall time.
  const cpuShare = Math.min(1, (cpuMs() - cpuBefore) / (performance.now() - began));
  const slices = finished
    .filter(({ count }) => count > 0)
    .map((slice) => ({ ...slice, cpuMs: toMicroseconds(slice.wallMs * cpuShare) }));
  return { id: shard.id, machine: thisMachine(), slices };
}
