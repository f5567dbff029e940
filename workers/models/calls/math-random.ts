/** The `Math.random` that a user's code finds. */
import type { Stream } from '../../../scenarios/kernel/index.ts';
import { seededStreams } from '../../../scenarios/kernel/stream-source.ts';
import { currentCall } from './call-context.ts';

const nodeRandom = Math.random;

/** Set while `withFixedRandom` runs. */
let fixed: { readonly name: string; stream?: Stream } | undefined;

/** For work outside replications. Its results are cached among studies, so the stream does not depend on the seed. */
export const fixedStream = (name: string): Stream => seededStreams(0)(0)(`Math.random in ${name}`);

/** The same function serves every call, since a package may keep the one that it found as it loaded. */
export function repeatableRandom(): number {
  if (fixed === undefined) return currentCall()?.random() ?? nodeRandom();
  fixed.stream ??= fixedStream(fixed.name);
  return fixed.stream.uniform();
}

/** Runs synchronous work with `Math.random` at the start of the fixed stream of this name. */
export function withFixedRandom<Result>(name: string, work: () => Result): Result {
  const outer = { fixed, random: Math.random };
  fixed = { name };
  Math.random = repeatableRandom;
  try {
    return work();
  } finally {
    fixed = outer.fixed;
    Math.random = outer.random;
  }
}
