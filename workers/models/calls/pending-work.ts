/** The timers and the input and output that a user's code has started, and that may yet call it back. */
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

/** How long such work is waited for. A timer that is set for longer is not waited for at all. */
export const SETTLING_SECONDS = 2;

const SETTLING_MS = 1000 * SETTLING_SECONDS;

/** The members by which Node's resources show their state. It has no public way to ask a timer. */
interface Resource {
  hasRef?(): boolean;
  readonly _destroyed?: boolean;
  readonly _idleTimeout?: number;
  readonly _repeat?: number | null;
  readonly ondone?: unknown;
  readonly buffer?: unknown;
}

interface Kind {
  isPending(resource: Resource): boolean;
  /** It may call back any number of times. */
  repeats(resource: Resource): boolean;
}

const TIMER: Kind = {
  isPending: (timer) => !timer._destroyed && timer.hasRef?.() === true && (timer._idleTimeout ?? 0) <= SETTLING_MS,
  repeats: (timer) => Boolean(timer._repeat),
};
const REQUEST: Kind = { isPending: () => true, repeats: () => false };
/** A job that was run synchronously has no callback. */
const CRYPTO_JOB: Kind = { isPending: (job) => job.ondone !== undefined, repeats: () => false };
const COMPRESSION: Kind = { isPending: (stream) => Boolean(stream.buffer), repeats: () => true };
/** A socket, a child process or the like. */
const HANDLE: Kind = { isPending: (handle) => handle.hasRef?.() === true, repeats: () => true };

/** `type` is the resource's name in node:async_hooks. */
function kindOf(type: string, resource: Resource): Kind | undefined {
  if (type === 'PROMISE') return undefined;
  if (type === 'Timeout' || type === 'Immediate') return TIMER;
  if (type === 'ZLIB') return COMPRESSION;
  if (/^FSREQ|REQWRAP$|CLOSEREQ$/.test(type)) return REQUEST;
  if (type.endsWith('REQUEST')) return CRYPTO_JOB;
  return resource.hasRef && HANDLE;
}

type Work = { readonly kind: Kind; readonly resource: Resource };

const isPending = ({ kind, resource }: Work): boolean => kind.isPending(resource);

/** Waits at least one turn of the event loop, in which Node reports the rejections that nobody handles. */
async function waitWhile(isBusy: () => boolean): Promise<void> {
  await nextTurn();
  for (const deadline = performance.now() + SETTLING_MS; isBusy(); await sleep(1)) {
    // The extra turn is for what fell due during the last one.
    if (performance.now() > deadline) return sleep(1);
  }
}

export class PendingWork {
  /** Kept apart, since they are waited for only once for many replications. */
  private readonly timeouts = new Map<number, Work>();
  private readonly others = new Map<number, Work>();

  /** `onOutlasting` hears of each handle that is no longer waited for. */
  constructor(private readonly onOutlasting: (handle: object) => void) {}

  add(id: number, type: string, resource: Resource): void {
    const kind = kindOf(type, resource);
    if (kind !== undefined) (type === 'Timeout' ? this.timeouts : this.others).set(id, { kind, resource });
  }

  calledBack(id: number): void {
    const works = this.timeouts.has(id) ? this.timeouts : this.others;
    const work = works.get(id);
    if (work !== undefined && !work.kind.repeats(work.resource)) works.delete(id);
  }

  allButTimers(): Promise<void> {
    return this.settle(() => [...this.others.values()].some(isPending));
  }

  all(): Promise<void> {
    return this.settle(() => this.works().some(isPending));
  }

  /** Leaves out intervals and handles, which loading and `prepare` open for replications to use. */
  allThatEnds(): Promise<void> {
    return this.settle(() => this.works().some((work) => !work.kind.repeats(work.resource) && isPending(work)));
  }

  private works(): Work[] {
    return [...this.timeouts.values(), ...this.others.values()];
  }

  private async settle(isBusy: () => boolean): Promise<void> {
    await waitWhile(isBusy);
    for (const { kind, resource } of this.others.values()) if (kind === HANDLE) this.onOutlasting(resource);
    this.others.clear();
  }
}
