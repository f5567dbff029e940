import { policyKind, type Stream } from '../../kernel/index.ts';
import type { Site } from '../model.ts';
import type { Hop } from '../routes.ts';

/** One direction of a link, in the present slot. Rates are in Gb/s. */
export interface LinkState extends Hop {
  readonly capacity: number;
  /** The load that would have left just enough room for yesterday's background data. */
  readonly level: number;
  readonly foreground: number;
  /** The foreground, and the background that older batches have sent. */
  readonly load: number;
}

/** Background data that one site releases for another in one slot. */
export interface Batch {
  readonly from: number;
  readonly to: number;
  /** At its release, as the Gb/s that would send it in one slot. */
  readonly size: number;
  readonly releaseSlot: number;
  /** The last slot in which it arrives on time. */
  readonly dueSlot: number;
}

/** What a transfer policy's `create` is given. */
export interface TransferContext {
  readonly params: { readonly deadlineHours: number; readonly urgentHours: number; readonly fillHeadroom: number };
  /** What `from` and `to` are indexes of. */
  readonly sites: readonly Site[];
  /** For the policy's own draws. */
  readonly random: Stream;
}

/** Created for each replication. The batches of one pair leave a site in the order of their release. */
export interface TransferPolicy {
  /** The Gb/s that `batch` may add to `link` in `slot`. The engine keeps it between 0 and the unused capacity. */
  room(link: LinkState, batch: Batch, slot: number): number;
  /** Data moves link by link and may wait on the way. Otherwise it takes the least room along its whole route. */
  readonly storesOnTheWay?: boolean;
}

export const transferPolicy = policyKind<TransferContext, TransferPolicy>('inter-dc transfer policy');
