/** How long a replication runs before it measures. */
import type { Model } from './model.ts';
import type { Settings } from './plan.ts';
import { SLOTS_PER_DAY } from './units.ts';

/** Slots × (directed links + background pairs), which bounds the loads and batches that a replication keeps. */
const MAX_KEPT = 10_000_000;

/** The first day sets the levels. At the defaults, the backlog that waits for valleys has settled four days later. */
const BACKLOG_DAYS = 5;
/** The share of outages that last longer than this many mean repair times is e⁻³, or 5%. */
const LONG_OUTAGE = 3;
/** Less spare room is taken as this much, since a backlog that is not cleared soon meets its deadlines. */
const MIN_SPARE_ROOM = 0.05;
/** With less headroom than this, nothing but deadlines bounds the backlog, which then settles slowly. */
const TIGHT_HEADROOM = 1.01;
const MAX_SETTLING_DAYS = 60;

export const maxDays = ({ links, backgroundPairs }: Model): number =>
  Math.floor(MAX_KEPT / SLOTS_PER_DAY / (2 * links.length + backgroundPairs.length));

/** The days that the levels' spare room takes to clear what an outage of `hours` leaves. Deadlines clear the rest. */
export const drainDays = ({ deadlineHours, fillHeadroom }: Settings, hours: number): number =>
  Math.min(hours, deadlineHours) / 24 / Math.max(fillHeadroom - 1, MIN_SPARE_ROOM);

/**
 * The days that run before `warmupDays`, so that the backlog has settled when the measured days begin. They are the
 * same under every policy, so that all meet the same demand and failures. `warmupDays: 0` asks for a cold start.
 */
export function settlingDays(settings: Settings, model: Model): number {
  const { days, warmupDays, deadlineHours, fillHeadroom, linkMtbfHours, linkRepairHours } = settings;
  if (warmupDays === 0) return 0;
  const outageHours = linkMtbfHours > 0 ? LONG_OUTAGE * linkRepairHours : 0;
  const needed =
    fillHeadroom < TIGHT_HEADROOM
      ? Infinity
      : BACKLOG_DAYS + Math.ceil((deadlineHours + outageHours) / 24 + drainDays(settings, outageHours));
  return Math.max(0, Math.min(needed, MAX_SETTLING_DAYS, maxDays(model) - days) - warmupDays);
}

/** The same for the second start, whose whole warm-up is twice as long. */
export const secondSettlingDays = (settings: Settings, model: Model): number =>
  Math.max(2 * settlingDays(settings, model) + settings.warmupDays, BACKLOG_DAYS);
