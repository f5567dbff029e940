import { significant } from '../kernel/index.ts';
import { backlogLimit } from './limits.ts';
import type { Params } from './parameters.ts';

/** What follows from the parameters before anything is simulated. */
export interface Plan {
  readonly capacity: number;
  readonly arrivalRate: number;
  /** The number of tasks that arrive before measuring starts. */
  readonly warmup: number;
  /** The number of tasks that arrive together at time 0. */
  readonly burst: number;
}

export const BURST_PER_SERVER = 4;

/**
 * The highest arrival rate that any policy can sustain: the least of three bounds, for work that can all be local,
 * hot work that spills into the rest of its racks, and hot work that spills into the other racks too.
 */
function capacityOf(params: Params): number {
  const { servers, replicas, hotFraction, localRate, rackRate, remoteRate } = params;
  if (hotFraction === 0) return localRate * servers;

  /** The chance that all of a task's replicas lie among `size` given servers that include the hot set. */
  function confinedTo(size: number): number {
    let byChance = 1;
    for (let drawn = 0; drawn < replicas; drawn++) byChance *= (size - drawn) / (servers - drawn);
    return hotFraction + (1 - hotFraction) * byChance;
  }

  const hot = params.hotRacks * params.hotServers;
  const inHotRacks = params.hotRacks * (servers / params.racks);
  const onHot = confinedTo(hot);
  const onHotRacks = confinedTo(inHotRacks);
  const withinRacks = (hot * localRate + (servers - hot) * rackRate) / (onHot * localRate + (1 - onHot) * rackRate);
  const acrossRacks =
    (hot * localRate + (inHotRacks - hot) * rackRate + (servers - inHotRacks) * remoteRate) /
    (onHot * localRate + (onHotRacks - onHot) * rackRate + (1 - onHotRacks) * remoteRate);
  return localRate * Math.min(servers, withinRacks, acrossRacks);
}

/** An empty cluster fills more slowly the nearer the load is to 1. No policy plays a part, so policies stay paired. */
export function automaticWarmup({ servers, load }: Params): number {
  return servers * (load >= 1 ? 200 : Math.round(60 / (1 - Math.min(load, 0.995))));
}

export function planOf(params: Params): Plan {
  const capacity = capacityOf(params);
  const warmup = params.warmup === 'auto' ? automaticWarmup(params) : params.warmup;
  return { capacity, arrivalRate: params.load * capacity, warmup, burst: 0 };
}

/**
 * The second start. A backlog makes tasks run away from their data, which is slower and can keep the backlog alive, so
 * a cluster may stay congested at a load at which it also stays clear when it starts empty.
 */
export function withBurst(plan: Plan, { servers, replicas, tasks }: Params): Plan {
  const burst = Math.min(BURST_PER_SERVER * servers, backlogLimit(replicas) >> 1);
  // The last measured task must come after the burst, or the window would have no length.
  return { ...plan, burst, warmup: Math.max(plan.warmup, burst + 1 - tasks) };
}

export function explainPlan(params: Params, { capacity, arrivalRate, warmup }: Plan): string {
  const span = (tasks: number): string => `about ${significant(tasks / arrivalRate, 3)} time units`;
  return [
    `capacity: ${significant(capacity, 9)} tasks per time unit`,
    `arrival rate: ${significant(arrivalRate, 9)} tasks per time unit (load ${params.load})`,
    `warm-up: ${warmup} tasks${params.warmup === 'auto' ? ' (auto)' : ''}, ${span(warmup)}`,
    `measured: ${params.tasks} tasks, ${span(params.tasks)}`,
  ].join('\n');
}
