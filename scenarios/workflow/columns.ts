/** Checks on the arrays that schedulers and policies return, which have an entry for each task. */

import { describeValue, type PolicyGuard } from '../kernel/index.ts';

/** The entries are still unchecked. */
export function columnOf(values: unknown, name: string, tasks: number, guard: PolicyGuard): ArrayLike<number> {
  const isArray = Array.isArray(values) || ArrayBuffer.isView(values);
  const column = values as ArrayLike<number>;
  if (isArray && column.length === tasks) return column;
  const given = isArray ? `${column.length} entries` : describeValue(values);
  return guard.fail(`gave ${given} as ${name}, which must be an array with an entry for each of the ${tasks} tasks`);
}

/** How many processors are in use, given that those below `known` are. A hole would be counted as one of them. */
export function countProcessors(processor: Int32Array, known: number, guard: PolicyGuard): number {
  let count = known;
  for (let task = 0; task < processor.length; task++) count = Math.max(count, processor[task] + 1);
  const used = new Uint8Array(count).fill(1, 0, known);
  for (let task = 0; task < processor.length; task++) if (processor[task] >= 0) used[processor[task]] = 1;
  const hole = used.indexOf(0);
  if (hole >= 0) {
    guard.fail(`used processor ${count - 1} but not processor ${hole}. Number the processors in use with no holes`);
  }
  return count;
}
