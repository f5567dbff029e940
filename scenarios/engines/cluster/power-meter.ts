import type { Machine } from './cluster.ts';

/** What the power of a node depends on: counts of its attempts, and 1 while it has failed. */
export const RUNNING = 0;
export const COMPUTING = 1;
export const DOWN = 2;

const READ_AT = 3;
/** Seconds up with no attempt, and with some. */
const IDLE = 4;
const ACTIVE = 5;
const CPU_JOULES = 6;
const FIGURES = 7;

/** Integrates the power of every node, but for its link and disk. */
export class PowerMeter {
  private readonly machines: readonly Machine[];
  private readonly figures: Float64Array;

  constructor(machines: readonly Machine[]) {
    this.machines = machines;
    this.figures = new Float64Array(machines.length * FIGURES);
  }

  change(node: number, count: typeof RUNNING | typeof COMPUTING | typeof DOWN, by: 1 | -1, now: number): void {
    this.read(node, now);
    this.figures[node * FIGURES + count] += by;
  }

  read(node: number, now: number): void {
    const { figures } = this;
    const at = node * FIGURES;
    const seconds = now - figures[at + READ_AT];
    figures[at + READ_AT] = now;
    if (figures[at + RUNNING] > 0) {
      figures[at + ACTIVE] += seconds;
      figures[at + CPU_JOULES] += seconds * this.machines[node].cpuWatts[figures[at + COMPUTING] | 0];
    } else if (figures[at + DOWN] === 0) figures[at + IDLE] += seconds;
  }

  /** Above idle power, up to the last reading. */
  cpuJoules(node: number): number {
    return this.figures[node * FIGURES + CPU_JOULES];
  }

  baseJoules(node: number, idleFactor: number): number {
    const at = node * FIGURES;
    return this.machines[node].idleWatts * (this.figures[at + ACTIVE] + idleFactor * this.figures[at + IDLE]);
  }
}
