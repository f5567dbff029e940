import type { Tracer } from '../kernel/index.ts';
import type { Plan } from './plan.ts';
import type { Simulation } from './simulation.ts';
import { GB_PER_VOLUME, SLOT_SECONDS } from './units.ts';

/** Gives what to call after each slot: it traces loads, levels, the backlog and the times that links are down. */
export function slotTrace(trace: Tracer, plan: Plan, simulation: Simulation): (slot: number) => void {
  const { model, slots, firstWarmupSlot } = plan;
  const downSince = new Map<number, number>();
  const levels: number[] = [];
  // The totals start afresh after the warm-up.
  let { totals } = simulation;
  let earlierBacklog = 0;
  return (slot) => {
    if (slot < firstWarmupSlot) return;
    const time = SLOT_SECONDS * (slot - firstWarmupSlot);
    for (const { index, from, to, load, level } of simulation.links) {
      const name = `${model.sites[from].name} to ${model.sites[to].name}`;
      trace.counter(`${name}: load (Gb/s)`, time, load);
      if (levels[index] !== level) trace.counter(`${name}: level (Gb/s)`, time, level);
      levels[index] = level;
    }
    if (totals !== simulation.totals) earlierBacklog = totals.released - totals.delivered;
    totals = simulation.totals;
    trace.counter('backlog (GB)', time, GB_PER_VOLUME * (earlierBacklog + totals.released - totals.delivered));
    for (const [link, { a, b }] of model.links.entries()) {
      const down = simulation.failures.down[link];
      if (down && !downSince.has(link)) downSince.set(link, time);
      const since = downSince.get(link);
      if (since === undefined || (down && slot < slots - 1)) continue;
      trace.span(`link ${a}–${b}`, 'down', since, down ? time + SLOT_SECONDS : time);
      downSince.delete(link);
    }
  };
}
