import type { PolicyGuard } from '../kernel/index.ts';
import type { ActiveFlows } from './active-flows.ts';
import type { Circuits } from './circuits.ts';
import { LIMITS, tickLimit } from './limits.ts';
import { NO_RACK } from './network.ts';
import type { Outages } from './outages.ts';
import type { Params } from './parameters.ts';
import type { CircuitPolicy, Tick } from './policies/policy.ts';
import { readMatching } from './policy-check.ts';

/** Asks the policy for a matching at each tick, and passes over the ticks that can change nothing. */
export class Controller {
  setups = 0;
  private index: number;
  private ticksTaken = 0;
  /** The circuits of the ticks up to this one are already in `setups`. */
  private countedThrough = -1;
  private readonly wanted: Int32Array;
  private readonly params: Params;
  private readonly policy: CircuitPolicy;
  private readonly guard: PolicyGuard;
  private readonly flows: ActiveFlows;
  private readonly circuits: Circuits;

  constructor(params: Params, policy: CircuitPolicy, guard: PolicyGuard, flows: ActiveFlows, circuits: Circuits) {
    this.params = params;
    this.policy = policy;
    this.guard = guard;
    this.flows = flows;
    this.circuits = circuits;
    this.wanted = new Int32Array(params.racks);
    this.index = policy.match === null ? Infinity : 0;
  }

  get nextTime(): number {
    return this.index * this.params.intervalSec;
  }

  /** Leaves the warm-up out of the counts. */
  restartCounts(): void {
    this.setups = 0;
    this.ticksTaken = 0;
  }

  tick(outages: Outages, nextArrival: number): void {
    this.checkLimits();
    if (outages.up) this.reconfigure();
    this.flows.markTick();
    const following = this.index + 1;
    const { idleSetups } = this.policy;
    if (!outages.up) this.index = Math.max(following, this.wellBefore(outages.nextTime));
    else if (this.flows.ids.length > 0 || idleSetups === undefined) this.index = following;
    else {
      this.index = Math.max(following, this.wellBefore(Math.min(nextArrival, outages.nextTime)));
      if (this.index === following) return;
      // The tick at which we resume still finds this tick's circuits, so it would miscount its setups. They are counted here.
      this.setups += idleSetups * (this.index - following + 1);
      this.countedThrough = this.index;
    }
  }

  /** A tick that leaves at least one more before `time`, so that the circuits and `mbSinceTick` are right by then. */
  private wellBefore(time: number): number {
    return Math.floor(time / this.params.intervalSec) - 2;
  }

  private reconfigure(): void {
    const { index, nextTime: now, circuits, flows, params } = this;
    const tick: Tick = {
      index,
      now,
      partnerOf: (rack) => circuits.partner[rack] ?? NO_RACK,
      eachFlow: (visit) => flows.each(visit),
    };
    const matching = this.guard.call('match', () => this.policy.match?.(tick));
    readMatching(matching, this.wanted, this.guard);
    const setups = circuits.connect(this.wanted, now, params.reconfigMs / 1000);
    if (index > this.countedThrough) this.setups += setups;
  }

  /** `check` refuses what it can foresee. How long a policy keeps the network busy shows only here. */
  private checkLimits(): void {
    const { racks, intervalSec, policy } = this.params;
    if (++this.ticksTaken <= tickLimit(racks) && this.index <= LIMITS.lastTick) return;
    const remedy = this.policy.idleSetups === undefined ? `, or give policy ${policy.name} its idleSetups` : '';
    throw new Error(
      `the run passed its limit of ticks at ${this.nextTime} s, with intervalSec ${intervalSec}. Raise intervalSec, or shorten the workload${remedy}`,
    );
  }
}
