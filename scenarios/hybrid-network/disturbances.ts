import { type CheckContext, expm1 } from '../kernel/index.ts';
import { metrics } from './metrics.ts';
import type { Params } from './parameters.ts';
import { mayUseCircuits } from './policies/index.ts';
import { workloads } from './workloads/index.ts';
import type { Activity } from './workloads/workload.ts';

const MOVED = Object.keys(metrics).filter((name) => name !== 'deliveredMb');

/** The time in which a failure would meet a job: while one is active, or so soon before that the repair comes too late. */
function exposedSec({ busySec, gaps, idleSec }: Activity, params: Params): number {
  const { circuitRepairSec, circuitFailAtSec } = params;
  const lateShare = circuitRepairSec * gaps > 0 ? 1 / (1 + idleSec / gaps / circuitRepairSec) : 0;
  const beforeLoss = Math.min(1, (circuitFailAtSec ?? Infinity) / (busySec + idleSec));
  return beforeLoss * (busySec + lateShare * idleSec);
}

/** Counts the random failures of the switch that meet a job, under a policy that has circuits to lose. */
export function declareFailures(context: CheckContext<Params>): void {
  const { params, disturbance } = context;
  const { policy, workload, warmupJobs, circuitMtbfSec: up, circuitRepairSec: down } = params;
  if (up === 0 || params.circuitFailAtSec === 0 || !mayUseCircuits(policy.name)) return;
  const seconds = exposedSec(workloads[workload].outline(context).activity, params);
  const downShare = down / (up + down);
  // Beside the long-run rate: an outage that the warm-up left, or else the failures that a switch gains by starting up.
  const ofStart =
    workload === 'hot-pairs' && warmupJobs > 0
      ? Math.min(downShare, 1 - downShare)
      : down && -downShare * downShare * expm1(-seconds / up - seconds / down);
  disturbance('failures of the circuit switch', seconds / (up + down) + ofStart, MOVED);
}
