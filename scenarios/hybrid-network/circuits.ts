import type { Tracer } from '../kernel/index.ts';
import { type Route, STALLED } from './active-flows.ts';
import { CIRCUIT, PACKET } from './fair-shares.ts';
import { NO_RACK, pairKey, racksOfPair } from './network.ts';

type Rerouted = (a: number, b: number, route: Route) => void;

/** The circuits of the switch, dark or lit, and the pairs of racks that have not yet noticed the loss of theirs. */
export class Circuits {
  readonly partner: Int32Array;
  /** When the dark circuits light up. All are from one tick, since the dark time is shorter than the interval. */
  private lightAt = Infinity;
  private readonly lit: Uint8Array;
  /** When each rack's circuit was set up, or lit. */
  private readonly since: Float64Array;
  /** The end of each pair's stall, earliest first. */
  private readonly stalls = new Map<number, number>();
  private readonly rerouted: Rerouted;
  private readonly trace: Tracer | undefined;

  constructor(racks: number, rerouted: Rerouted, trace?: Tracer) {
    this.partner = new Int32Array(racks).fill(NO_RACK);
    this.lit = new Uint8Array(racks);
    this.since = new Float64Array(racks);
    this.rerouted = rerouted;
    this.trace = trace;
  }

  /** When a circuit next lights up or a stall ends. */
  get nextTime(): number {
    return this.stalls.size === 0 ? this.lightAt : Math.min(this.lightAt, this.stalls.values().next().value as number);
  }

  routeOf(a: number, b: number): Route {
    if (this.stalls.has(pairKey(this.partner.length, a, b))) return STALLED;
    return this.partner[a] === b && this.lit[a] === 1 ? CIRCUIT : PACKET;
  }

  /** Applies a matching, and counts its new circuits. */
  connect(wanted: Int32Array, now: number, darkSec: number): number {
    const { partner } = this;
    for (let rack = 0; rack < partner.length; rack++) {
      if (partner[rack] > rack && partner[rack] !== wanted[rack]) this.remove(rack, now);
    }
    let setups = 0;
    for (let rack = 0; rack < partner.length; rack++) {
      if (partner[rack] === wanted[rack]) continue;
      partner[rack] = wanted[rack];
      this.since[rack] = now;
      if (wanted[rack] > rack) setups++;
    }
    if (setups > 0) this.lightAt = now + darkSec;
    return setups;
  }

  fail(now: number, stallSec: number): void {
    const { partner, stalls } = this;
    for (let rack = 0; rack < partner.length; rack++) {
      if (partner[rack] < rack) continue;
      if (this.lit[rack] === 1) {
        const key = pairKey(partner.length, rack, partner[rack]);
        stalls.delete(key);
        stalls.set(key, now + stallSec);
      }
      this.remove(rack, now);
    }
    this.lightAt = Infinity;
  }

  /** Lights the circuits and ends the stalls that are due by `time`. */
  catchUp(time: number): void {
    if (this.lightAt <= time) this.light();
    if (this.stalls.size === 0) return;
    for (const [key, end] of this.stalls) {
      if (end > time) break;
      this.stalls.delete(key);
      this.changed(...racksOfPair(this.partner.length, key));
    }
  }

  /** Ends the spans of the circuits that stand at the end of the run. */
  finishTrace(now: number): void {
    for (let rack = 0; rack < this.partner.length; rack++) if (this.partner[rack] > rack) this.endSpan(rack, now);
  }

  private light(): void {
    const { partner, lit } = this;
    for (let rack = 0; rack < partner.length; rack++) {
      if (partner[rack] < rack || lit[rack] === 1) continue;
      this.endSpan(rack, this.lightAt);
      this.since[rack] = this.lightAt;
      lit[rack] = 1;
      lit[partner[rack]] = 1;
      this.changed(rack, partner[rack]);
    }
    this.lightAt = Infinity;
  }

  private remove(rack: number, now: number): void {
    const other = this.partner[rack];
    this.endSpan(rack, now);
    this.partner[rack] = NO_RACK;
    this.partner[other] = NO_RACK;
    this.lit[rack] = 0;
    this.lit[other] = 0;
    this.changed(rack, other);
  }

  private changed(a: number, b: number): void {
    this.rerouted(a, b, this.routeOf(a, b));
  }

  private endSpan(rack: number, end: number): void {
    if (this.trace === undefined) return;
    const [other, start] = [this.partner[rack], this.since[rack]];
    const name = this.lit[rack] === 1 ? `circuit ${rack}–${other}` : 'dark';
    for (const side of [rack, other]) this.trace.span(`rack ${side}`, name, start, Math.max(start, end));
  }
}
