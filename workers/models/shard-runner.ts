// The global of this name is a getter, which would cost every replication a call.
import { performance } from 'node:perf_hooks';
import { Phase } from '../cursor.ts';
import { HaltError } from '../failure.ts';
import { thisMachine, threadCpuMs } from '../machine.ts';
import type { Shard, ShardResult, Slice } from '../shard.ts';
import type { CallGroup } from './calls/caller.ts';
import type { Model, Replicate, ShardContext } from './model.ts';
import { SliceRecorder } from './slice-recorder.ts';

const toMicroseconds = (ms: number): number => Math.round(ms * 1000) / 1000;

interface RunSlice {
  readonly key: string;
  readonly recorder: SliceRecorder;
  /** For a user's code, whose timers may yet fail a replication. */
  readonly calls?: CallGroup;
  readonly wallMs: number;
}

async function runSlice(
  model: Model,
  { point, from, count }: Slice,
  shard: Shard,
  deadline: number,
  context: ShardContext,
): Promise<RunSlice> {
  const { cursor, reads } = context;
  const began = performance.now();
  const recorder = new SliceRecorder(model.metrics, from, (error) => reads?.conceal(error) ?? error);
  const calls = model.ownCode?.replications(shard.seed);
  let replicate: Replicate | undefined;
  do {
    const replication = from + recorder.count;
    try {
      replicate ??= await model.prepare(point, shard, context);
      cursor.run(replication);
      const outcome = calls === undefined ? replicate(replication) : calls.call(replicate, replication);
      recorder.add(outcome instanceof Promise ? await outcome : outcome);
    } catch (error) {
      if (error instanceof HaltError) throw error;
      recorder.fail(error);
    }
    if (calls?.startedWork) {
      cursor.settle();
      await calls.settleLatest();
    }
    recorder.note('tailWeights', model.takeTailWeight?.() ?? 0);
    if (reads?.mustStop) {
      // A result's rows all come from the states in its `reads`, so this row goes. The next shard reports the new ones.
      recorder.count--;
      break;
    }
  } while (recorder.count < count && performance.now() <= deadline);
  return { key: point.key, recorder, calls, wallMs: toMicroseconds(performance.now() - began) };
}

async function runSlices(model: Model, shard: Shard, context: ShardContext): Promise<ShardResult> {
  const began = performance.now();
  const cpuMs = model.cpuMs ?? threadCpuMs;
  const cpuBefore = cpuMs();
  const deadline = began + shard.budgetMs;
  const finished: RunSlice[] = [];
  for (const [index, slice] of shard.slices.entries()) {
    context.cursor.enter(Phase.preparing, index, slice.from);
    finished.push(await runSlice(model, slice, shard, deadline, context));
    if (performance.now() > deadline || context.reads?.mustStop) break;
  }
  // The CPU clock is too coarse for a cheap slice, so the shard's reading is shared out by wall time.
  const cpuShare = Math.min(1, (cpuMs() - cpuBefore) / (performance.now() - began));
  if (model.ownCode !== undefined) {
    context.cursor.settle();
    await Promise.all(finished.map(({ calls }) => calls?.end()));
  }
  const slices = finished
    .filter(({ recorder }) => recorder.count > 0)
    .map(({ key, recorder, calls, wallMs }) => {
      for (const [replication, error] of calls?.errors ?? []) recorder.failAfterwards(replication, error);
      return { ...recorder.result(key, wallMs), cpuMs: toMicroseconds(wallMs * cpuShare) };
    });
  return { id: shard.id, machine: thisMachine(), slices };
}

/** Runs a shard in this thread. Both executors, and `replay`, end here. */
export function runShard(model: Model, shard: Shard, context: ShardContext): Promise<ShardResult> {
  const run = (): Promise<ShardResult> => runSlices(model, shard, context);
  return model.ownCode?.caller.session(run) ?? run();
}
