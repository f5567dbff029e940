/** Only `hot-pairs` is a sample of an endless stream of jobs, so only there can a mean depend on how long the run is. */
import { sum } from '../kernel/index.ts';
import { networkOf } from './network.ts';
import type { Params } from './parameters.ts';
import { fullBisection } from './policies/full-bisection.ts';
import { packetOnly } from './policies/packet-only.ts';
import { isLostDuringRun, losesCircuits } from './workloads/hot-pairs.ts';

/**
 * Above this `backlogDrift`, a point is unstable. In a long run the drift tends to 0 in a steady state, and to 0.5 under
 * any overload, however slight. At the edge of stability a backlog grows as the root of time, which gives this value.
 */
export const DRIFT_THRESHOLD = 0.25;

/** Added to the backlog, so that the comings and goings of a few jobs are no drift. */
const FEW_JOBS = 20;

/** The `load` at and above which racks are offered more than they can send, however well circuits are chosen. */
export function loadCeiling(params: Params): number {
  const { policy, oversubscription, circuitMtbfSec, circuitRepairSec } = params;
  if (policy.name === fullBisection.name) return oversubscription;
  if (policy.name === packetOnly.name || isLostDuringRun(params)) return 1;
  const { packetRate, circuitRate } = networkOf(params);
  const upShare = circuitMtbfSec > 0 ? circuitMtbfSec / (circuitMtbfSec + circuitRepairSec) : 1;
  return 1 + upShare * Math.min(oversubscription - 1, circuitRate / packetRate);
}

export const isOverloaded = (params: Params): boolean =>
  params.workload === 'hot-pairs' && params.load >= loadCeiling(params);

/**
 * The relative growth of the active jobs that an arrival meets, from the middle third of the arrivals to the last,
 * those of the warm-up included.
 * There is none where circuits are lost on the way, since the backlog is then meant to change.
 */
export function backlogDrift(params: Params, flowsMet: Int32Array): number | undefined {
  const third = Math.floor(flowsMet.length / 3);
  if (params.workload !== 'hot-pairs' || third === 0) return undefined;
  if (losesCircuits(params)) return undefined;
  const meanOf = (counts: Int32Array): number => sum(counts) / third;
  const [middle, last] = [meanOf(flowsMet.subarray(-2 * third, -third)), meanOf(flowsMet.subarray(-third))];
  return (last - middle) / ((last + middle) / 2 + FEW_JOBS);
}
