/**
 * Traces each promise, timer and callback back to the call of a user's code that started it. That tells which
 * replication an uncaught error fails, and which stream a call of `Math.random` draws from.
 */
import { createHook, executionAsyncResource } from 'node:async_hooks';
import type { Stream } from '../../../scenarios/kernel/index.ts';
import { seededStreams } from '../../../scenarios/kernel/stream-source.ts';
import type { PendingWork } from './pending-work.ts';

/** What running code, or a promise, timer or handle, belongs to. */
interface Owner {
  /** The call that it serves just now. */
  current(): Call;
}

/** One call of a user's code, with all that it starts. */
export interface Call extends Owner {
  /** Where the work that it starts is noted, if that is waited for. */
  readonly pending?: PendingWork;
  random(): number;
  /** Hears of an error that nothing caught. */
  threw(error: unknown): void;
}

const OWNER = Symbol('owner');

type Resource = { [OWNER]?: Owner };

/** The owner of the code that is on the stack. */
let entered: Owner | undefined;

const currentCall = (): Call | undefined => (entered ?? (executionAsyncResource() as Resource)[OWNER])?.current();

export function assignTo(owner: Owner, resource: object): void {
  (resource as Resource)[OWNER] = owner;
}

export function enter<Result>(owner: Owner, work: (value: number) => Result, value: number): Result {
  const outer = entered;
  entered = owner;
  try {
    return work(value);
  } finally {
    entered = outer;
  }
}

/** Runs only when a promise, timer or handle is created, so it costs a synchronous model nothing. */
const hook = createHook({
  init(id, type, _trigger, resource) {
    const call = currentCall();
    if (call === undefined) return;
    assignTo(call, resource);
    call.pending?.add(id, type, resource);
  },
  after: (id) => currentCall()?.pending?.calledBack(id),
});

let interception: { readonly emit: typeof process.emit; readonly replaced: typeof process.emit } | undefined;

/**
 * `ownerOf` is asked about an uncaught error that belongs to no call. Errors are taken from `process.emit`, not by a
 * listener: the program around `replay` may have a listener that exits, and must go on hearing its own errors.
 */
export function startTracing(ownerOf: (error: unknown) => Call | undefined): void {
  // Node opens these on first use, which would look like a handle that the model has left open.
  void [process.stdout, process.stderr];
  hook.enable();
  if (process.emit === interception?.emit) return;
  const replaced = process.emit;
  const emit = ((event: string, ...values: unknown[]): boolean => {
    const isUncaught = event === 'uncaughtException' || event === 'unhandledRejection';
    const call = isUncaught ? (currentCall() ?? ownerOf(values[0])) : undefined;
    if (call === undefined) return Reflect.apply(replaced, process, [event, ...values]);
    call.threw(values[0]);
    return true;
  }) as typeof process.emit;
  interception = { emit, replaced };
  process.emit = emit;
}

export function stopTracing(): void {
  hook.disable();
  if (process.emit === interception?.emit) process.emit = interception.replaced;
}

const nodeRandom = Math.random;

/** Set while `withFixedRandom` runs. */
let fixed: { readonly name: string; stream?: Stream } | undefined;

/** For work outside replications. Its results are cached among studies, so the stream does not depend on the seed. */
export const fixedStream = (name: string): Stream => seededStreams(0)(0)(`Math.random in ${name}`);

/** The `Math.random` of a user's code. One function serves every call, since a package may keep the one that it found as it loaded. */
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
