/** Calls a user's code so that its `Math.random` repeats, and no error that it leaves uncaught is lost. */
import { inspect } from 'node:util';
import type { Stream } from '../../../scenarios/kernel/index.ts';
import { placeOf } from '../../bundle.ts';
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
  /** Ends the wait for the promise that the call has returned, which may never settle after an uncaught error. */
  interrupt?: (error: unknown) => void;
  private stream?: Stream;

  constructor(
    private readonly group: CallGroup,
    private readonly number: number,
  ) {}

  random(): number {
    this.stream ??= this.group.streamOf(this.number);
    return this.stream.uniform();
  }

  created(id: number, type: string, resource: object): void {
    if (this.group.ended) return;
    this.group.startedWork = true;
    this.group.pending.add(id, type, resource);
  }

  calledBack(id: number): void {
    this.group.pending.calledBack(id);
  }

  threw(error: unknown): void {
    const { ended, errors, caller } = this.group;
    if (ended) caller.threwTooLate(error);
    else if (!errors.has(this.number)) errors.set(this.number, error);
    this.interrupt?.(error);
  }
}

/** Consecutive calls that are judged together: the replications of a slice, or the one call that loads or prepares. */
export class CallGroup {
  readonly pending = new PendingWork((handle) => assignTo(this.caller, handle));
  /** The first uncaught error of each call, by its number. */
  readonly errors = new Map<number, unknown>();
  /** Whether anything asynchronous has been created since the last `settleLatest`. */
  startedWork = false;
  /** Once this is set, `errors` is final. */
  ended = false;
  private everStartedWork = false;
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
      this.latest().interrupt = reject;
      outcome.then(resolve, reject);
    });
  }

  latest(): NumberedCall {
    this.latestCall ??= new NumberedCall(this, this.latestNumber);
    return this.latestCall;
  }

  /** Waits for the input and output of the latest call, so that it never overlaps with the next call's. */
  async settleLatest(): Promise<void> {
    await this.pending.allButTimers();
    this.startedWork = false;
    this.everStartedWork = true;
  }

  /** Waits for the timers that the calls have left. */
  async end(): Promise<void> {
    if (this.everStartedWork) await this.pending.all();
    this.ended = true;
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
const ownerOf = (error: unknown): Call | undefined => (ownsThread || placeOf(error) ? latest : undefined);

/**
 * Makes all calls of one model. It also stands for whichever call is running: a connection or child process that
 * outlasts the call that opened it is assigned to it, since its events then serve later calls.
 */
export class Caller implements Call {
  /** The group of the call that is running. */
  group?: CallGroup;
  /** A model may put in a `Math.random` of its own, which no other model should find. */
  private mathRandom = repeatableRandom;
  private late?: HaltError;

  /** `conceal` takes out of an error what must not be shown. */
  constructor(private readonly conceal = (error: unknown): unknown => error) {}

  private get running(): NumberedCall | undefined {
    return this.group?.latest();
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
      if (group.startedWork) await group.pending.allThatEnds();
      group.ended = true;
    }
    if (group.errors.size > 0) throw group.errors.get(0);
    return result;
  }

  /** A session for the import of a module. */
  load<Exported>(work: () => Promise<Exported>): Promise<Exported> {
    return this.session(() => this.setUp('loading', work));
  }

  /** The result that this error belongs to has left the thread, so the run is stopped instead. */
  threwTooLate(error: unknown): void {
    // `inspect` quotes the text and escapes what a terminal would obey.
    const text = inspect(failureLine(this.conceal(error)));
    const reason = `The model threw between replications: ${text}. It had left work running, too long for the error to fail a replication. Await or cancel all that it starts.`;
    this.late ??= new HaltError('unfit', reason);
    // This thread may get no further shard.
    if (this.running === undefined) console.error(reason);
    else this.running.interrupt?.(this.late);
  }

  random(): number {
    return this.running?.random() ?? outerRandom();
  }

  created(id: number, type: string, resource: object): void {
    if (this.running === undefined) return;
    assignTo(this.running, resource);
    this.running.created(id, type, resource);
  }

  calledBack(): void {}

  threw(error: unknown): void {
    if (this.running === undefined) this.threwTooLate(error);
    else this.running.threw(error);
  }
}
