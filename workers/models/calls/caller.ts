/** Calls a user's code so that its `Math.random` repeats, and no error that it leaves uncaught is lost. */
import { inspect } from 'node:util';
import type { Stream } from '../../../scenarios/kernel/index.ts';
import { importBundle, isOwnBundle, placeOf } from '../../bundle.ts';
import { failureLine, HaltError } from '../../failure.ts';
import {
  assignTo,
  type Call,
  enter,
  fixedStream,
  repeatableRandom,
  startTracing,
  stopTracing,
} from './call-context.ts';
import { PendingWork } from './pending-work.ts';

class NumberedCall implements Call {
  readonly pending = this.group.pending;
  /** Ends the wait for the promise that the call has returned, which may never settle after an uncaught error. */
  interrupt?: (error: unknown) => void;
  private stream?: Stream;

  constructor(
    private readonly group: CallGroup,
    private readonly number: number,
  ) {}

  current(): Call {
    return this;
  }

  random(): number {
    this.stream ??= this.group.streamOf(this.number);
    return this.stream.uniform();
  }

  threw(error: unknown): void {
    const { errors, caller } = this.group;
    if (this.pending.ended) caller.threw(error);
    else if (!errors.has(this.number)) errors.set(this.number, error);
    this.interrupt?.(error);
  }
}

/** Consecutive calls that are judged together: the replications of a slice, or the one call that loads or prepares. */
export class CallGroup {
  readonly pending = new PendingWork((handle) => assignTo(this.caller, handle));
  /** The first uncaught error of each call, by its number. It is final once `pending` has ended. */
  readonly errors = new Map<number, unknown>();
  private latestNumber = 0;
  private latestCall?: NumberedCall;

  /** `streamOf` gives the stream behind a call's `Math.random`. */
  constructor(
    readonly caller: Caller,
    readonly streamOf: (number: number) => Stream,
  ) {}

  call<Result>(work: (number: number) => Result, number: number): Result | Promise<Awaited<Result>> {
    this.latestNumber = number;
    this.latestCall = undefined;
    this.caller.group = this;
    const outcome = enter(this, work, number);
    if (!(outcome instanceof Promise)) return outcome;
    return new Promise((resolve, reject) => {
      this.current().interrupt = reject;
      outcome.then(resolve, reject);
    });
  }

  /** It is made only on demand, since most calls never need it. */
  current(): NumberedCall {
    this.latestCall ??= new NumberedCall(this, this.latestNumber);
    return this.latestCall;
  }
}

let sessions = 0;
let outerRandom = Math.random;
let latest: Caller | undefined;
let ownsThread = false;

/** In a thread of the pool, every uncaught error is a model's, also between shards. */
export function claimThread(): void {
  ownsThread = true;
}

/** Node cannot say where the error of a `queueMicrotask` callback began. */
const ownerOf = (error: unknown): Call | undefined => (ownsThread || placeOf(error) ? latest?.current() : undefined);

/**
 * Makes all calls of one model. It owns each connection or child process that outlasts the call that opened it, since
 * its events then serve whichever call is running. While none is, the caller itself stands for the call.
 */
export class Caller implements Call {
  /** The group of the call that is running. */
  group?: CallGroup;
  /** A model may put in a `Math.random` of its own, which no other model should find. */
  private mathRandom = repeatableRandom;
  private late?: HaltError;

  /** `conceal` takes out of an error what must not be shown. */
  constructor(private readonly conceal = (error: unknown): unknown => error) {}

  current(): Call {
    return this.group?.current() ?? this;
  }

  /** Calls must be made within this. Afterwards the process is as it was. */
  async session<Result>(work: () => Promise<Result>): Promise<Result> {
    if (sessions++ === 0) outerRandom = Math.random;
    Math.random = this.mathRandom;
    latest = this;
    startTracing(ownerOf);
    try {
      const result = await work();
      if (this.late !== undefined) throw this.late;
      return result;
    } finally {
      this.group = this.late = undefined;
      this.mathRandom = Math.random;
      if (--sessions === 0) Math.random = outerRandom;
      if (sessions === 0 && !ownsThread) stopTracing();
    }
  }

  /** For work that serves many replications. Rejects with its uncaught error too. `name` chooses its fixed stream. */
  async setUp<Result>(name: string, work: () => Result): Promise<Awaited<Result>> {
    const group = new CallGroup(this, () => fixedStream(name));
    let result: Awaited<Result>;
    try {
      result = await group.call(work, 0);
    } finally {
      // Loading and `prepare` open intervals and handles for replications to use.
      await group.pending.end(({ repeats }) => !repeats);
    }
    if (group.errors.size > 0) throw group.errors.get(0);
    return result;
  }

  /** Imports a bundle, in a session of its own if it is a user's. `afresh` is as for `importBundle`. */
  load<Exported>(bundle: string, afresh = false): Promise<Exported | undefined> {
    if (!isOwnBundle(bundle)) return importBundle(bundle);
    return this.session(() => this.setUp('loading', () => importBundle<Exported>(bundle, afresh)));
  }

  /** The result that this error belongs to has left the thread, so the run is stopped instead. */
  threw(error: unknown): void {
    // `inspect` quotes the text and escapes what a terminal would obey.
    const text = inspect(failureLine(this.conceal(error)));
    const reason = `The model threw between replications: ${text}. It had left work running, too long for the error to fail a replication. Await or cancel all that it starts.`;
    this.late ??= new HaltError('unfit', reason);
    // This thread may get no further shard.
    if (this.group === undefined) console.error(reason);
    else this.group.current().interrupt?.(this.late);
  }

  random(): number {
    return outerRandom();
  }
}
