import type { Stream, StreamSource } from '../kernel/index.ts';
import type { Params } from './parameters.ts';
import { type Traffic, windowOf } from './traffic.ts';

type Law = Pick<Params, 'circuitMtbfSec' | 'circuitRepairSec' | 'circuitFailAtSec' | 'warmupJobs'>;

/** When the circuit switch is up: exponential up and down times in turn, until the permanent failure if there is one. */
export class Outages {
  up = true;
  failures = 0;
  /** The next failure or repair. */
  nextTime: number;
  private readonly law: Law;
  private readonly random: Stream;
  private readonly originSec: number;
  private readonly lostAt: number;
  /** The failures and repairs of the warm-up that are still to come, the latest first. */
  private readonly earlier: number[] = [];

  constructor(law: Law, traffic: Traffic, stream: StreamSource) {
    const { circuitMtbfSec, circuitFailAtSec } = law;
    this.law = law;
    this.random = stream('switch failures');
    this.originSec = windowOf(traffic).originSec;
    // A switch that is lost at time 0 is not up in the warm-up either.
    this.lostAt = circuitFailAtSec === 0 ? 0 : this.originSec + (circuitFailAtSec ?? Infinity);
    if (traffic.window !== undefined && circuitMtbfSec > 0 && circuitFailAtSec !== 0)
      this.drawWarmUp(traffic.arrivalSec[0], stream('earlier switch failures'));
    this.nextTime = this.changeAfter(0);
  }

  /** Passes `nextTime`. */
  flip(): void {
    this.up = !this.up;
    if (!this.up) this.failures++;
    this.nextTime = this.changeAfter(this.nextTime);
  }

  /**
   * The process is the same in reverse, so it is drawn backwards from the origin, and a longer warm-up only adds to it.
   * With `warmupJobs` the switch is down at the origin as often as in the long run.
   */
  private drawWarmUp(startSec: number, random: Stream): void {
    const { circuitMtbfSec, circuitRepairSec, warmupJobs } = this.law;
    this.up = warmupJobs === 0 || random.uniform() * (circuitMtbfSec + circuitRepairSec) < circuitMtbfSec;
    for (let time = this.originSec - this.stay(random); time > startSec; time -= this.stay(random)) {
      this.earlier.push(time);
      this.up = !this.up;
    }
  }

  private stay(random: Stream): number {
    const { circuitMtbfSec, circuitRepairSec } = this.law;
    if (!this.up) return circuitRepairSec * random.exponential();
    return circuitMtbfSec > 0 ? circuitMtbfSec * random.exponential() : Infinity;
  }

  private changeAfter(time: number): number {
    if (this.earlier.length > 0) return this.earlier.pop() as number;
    const change = Math.max(time, this.originSec) + this.stay(this.random);
    if (this.up) return Math.min(change, this.lostAt);
    return change < this.lostAt ? change : Infinity;
  }
}
