import { type CheckContext, rounded } from '../kernel/index.ts';
import { declareFailures } from './disturbances.ts';
import { fixedMetrics } from './fixed-metrics.ts';
import { LIMITS, tickLimit } from './limits.ts';
import { networkOf } from './network.ts';
import type { Params } from './parameters.ts';
import { mayUseCircuits } from './policies/index.ts';
import { arrivalSpanSec } from './workloads/hot-pairs.ts';
import { workloads } from './workloads/index.ts';
import { plainRackRate } from './workloads/workload.ts';

type Context = CheckContext<Params>;

const ENOUGH_REPAIR_TIMES = 50;

/** Rough figures for when a run ends, and for how much of that time a flow is active. */
interface Length {
  readonly endSec: number;
  readonly busySec: number;
}

function lengthOf(context: Context): Length {
  const { params } = context;
  const { mb, lastArrivalSec, longestSec, serialSec } = workloads[params.workload].outline(context);
  const endSec = lastArrivalSec + Math.max(longestSec, mb / (params.racks * plainRackRate(networkOf(params))));
  return { endSec, busySec: Math.min(serialSec, endSec) };
}

function checkTicks({ params, refuse }: Context, { endSec, busySec }: Length): void {
  const { intervalSec, reconfigMs, racks, circuitFailAtSec } = params;
  if (reconfigMs / 1000 >= intervalSec) {
    refuse(
      `reconfigMs ${reconfigMs} is not shorter than intervalSec ${intervalSec}, so no new circuit would light up; lower reconfigMs or raise intervalSec`,
      'reconfigMs',
      'intervalSec',
    );
  }
  const lostAt = circuitFailAtSec ?? Infinity;
  const least = Math.max(Math.min(busySec, lostAt) / tickLimit(racks), Math.min(endSec, lostAt) / LIMITS.lastTick);
  if (intervalSec >= least) return;
  refuse(
    `flows are active for about ${rounded(busySec)} s of a run of ${rounded(endSec)} s, which is too many ticks of ${intervalSec} s; raise intervalSec to ${rounded(1.01 * least)} or more, or shorten the workload`,
    'intervalSec',
    'workload',
  );
}

function checkFailures({ params, refuse }: Context, { endSec }: Length): void {
  const { circuitMtbfSec, circuitRepairSec, circuitFailAtSec } = params;
  const failures = Math.min(endSec, circuitFailAtSec ?? Infinity) / (circuitMtbfSec + circuitRepairSec);
  if (circuitMtbfSec === 0 || failures <= LIMITS.failures) return;
  refuse(
    `the switch would fail about ${rounded(failures)} times in a run of ${rounded(endSec)} s, above the limit of ${LIMITS.failures}; raise circuitMtbfSec, or shorten the workload and let it start near 0`,
    'circuitMtbfSec',
    'circuitRepairSec',
  );
}

/** A run that starts with the switch up lacks about one repair time's worth of its outages. */
function warnOfFreshSwitch({ params, warn }: Context): void {
  const { workload, policy, warmupJobs, circuitMtbfSec, circuitRepairSec } = params;
  if (workload !== 'hot-pairs' || warmupJobs > 0 || circuitMtbfSec === 0 || !mayUseCircuits(policy.name)) return;
  if (arrivalSpanSec(params) >= ENOUGH_REPAIR_TIMES * circuitRepairSec) return;
  warn(
    'the run starts with the switch up, so it meets less of its outages than a network that has long been running. Set warmupJobs for long-run figures',
  );
}

export function check(context: Context): void {
  const { params } = context;
  workloads[params.workload].check(context);
  const length = lengthOf(context);
  if (mayUseCircuits(params.policy.name)) checkTicks(context, length);
  checkFailures(context, length);
  warnOfFreshSwitch(context);
  declareFailures(context);
  context.fixed(...fixedMetrics(params));
}
