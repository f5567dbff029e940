/** When to stop spending time on a model that gives nothing but failures. */

import { spread } from '../../support/collections.ts';
import type { Slice } from '../../workers/shard.ts';
import type { Backlog } from './backlog.ts';
import type { Ledger } from './ledger.ts';

/** So many failures, or abandoned replications, before a first success raise the suspicion. */
const SUSPICIOUS = { failed: 10, abandoned: 3 };
/** As many points are probed as fit in this time, but never fewer than this. */
const PROBING_MS = 3000;
const FEWEST_PROBES = 8;
/** A small, quick study runs to its end all the same, and so has the same tables every time. */
const PATIENCE = { ms: 2000, failed: 2000 };
/** A point is left once so many of its replications are abandoned and none has ended. */
export const ABANDONED_AT_A_POINT = 5;

/**
 * The first points, or the first replications, may be the only ones that fail.
 * So before it gives up, this tries the last replication of points from all over the study.
 */
export class HopeWatch {
  private readonly ledger: Ledger;
  private readonly backlog: Backlog;
  private firstFailureAt?: number;
  private hopeful = false;
  private probes?: Slice[];

  constructor(ledger: Ledger, backlog: Backlog) {
    this.ledger = ledger;
    this.backlog = backlog;
  }

  /** A model that has ever worked in this study does not always fail. */
  takeHeart(): void {
    this.hopeful = true;
  }

  isHopeless(now: number, threads: number): boolean {
    const { succeeded, failed, abandoned } = this.ledger.tally;
    if (this.hopeful || succeeded > 0 || failed + abandoned === 0 || this.backlog.size === 0) return false;
    this.firstFailureAt ??= now;
    if (failed < SUSPICIOUS.failed && abandoned < SUSPICIOUS.abandoned) return false;
    this.probes ??= this.probe(abandoned > 0 ? 0 : Math.floor((threads * PROBING_MS) / this.backlog.latestMs));
    while (this.probes.length > 0 && this.ledger.open(this.probes.slice(-1)).length === 0) this.probes.pop();
    return this.probes.length === 0 && (now - this.firstFailureAt >= PATIENCE.ms || failed >= PATIENCE.failed);
  }

  private probe(affordable: number): Slice[] {
    const waiting = this.backlog.drain();
    const lastOfEachPoint = [...new Map(waiting.map((slice) => [slice.point.key, slice])).values()];
    const chosen = new Set(spread(lastOfEachPoint, Math.max(FEWEST_PROBES, affordable)));
    const rest = waiting.map((slice) => (chosen.has(slice) ? { ...slice, count: slice.count - 1 } : slice));
    const probes = [...chosen].map(({ point, from, count }) => ({ point, from: from + count - 1, count: 1 }));
    this.backlog.add([...probes, ...rest.filter(({ count }) => count > 0)]);
    return probes;
  }
}
