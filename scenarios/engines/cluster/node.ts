import type { Attempt } from './attempt.ts';
import type { Machine } from './cluster.ts';
import { NONE } from './index-set.ts';

const UNUSED: (Attempt | undefined)[] = [];

/**
 * A machine during one replication, with its slots.
 *
 * @example const node = view.nodes.find((each) => each.hasFreeSlot);
 */
export class Node {
  readonly id: number;
  readonly machine: Machine;
  /** By slot. It is empty until the node's first attempt. */
  attempts = UNUSED;
  running = 0;
  up = true;

  // The rest is the engine's bookkeeping.
  successes = 0;
  /** Its latest entry in the `OutputLog`, or NONE. */
  lastOutput = NONE;

  constructor(id: number, machine: Machine) {
    this.id = id;
    this.machine = machine;
  }

  get hasFreeSlot(): boolean {
    return this.up && this.running < this.machine.slots;
  }

  /** The lowest slot without an attempt. */
  get freeSlot(): number {
    return this.running === 0 ? 0 : this.attempts.indexOf(undefined);
  }

  occupy(attempt: Attempt): void {
    if (this.attempts === UNUSED) this.attempts = this.machine.emptySlots.slice();
    this.attempts[attempt.slot] = attempt;
    this.running++;
  }

  vacate(attempt: Attempt): void {
    this.attempts[attempt.slot] = undefined;
    this.running--;
  }
}
