import { EventHeap } from '../../kernel/index.ts';

/** Ends a replication that failures, heartbeats or a policy would keep going for minutes. */
export const MAX_STEPS = 1_000_000_000;

/** The clock, and the actions that wait for a time. Those of one instant run in the order in which they were set. */
export class EventCalendar {
  now = 0;
  private readonly heap = new EventHeap();
  private readonly actions: ((() => void) | undefined)[] = [];
  private steps = 0;

  get nextTime(): number {
    return this.heap.nextTime;
  }

  at(time: number, action: () => void): void {
    if (!(time >= this.now)) throw new RangeError(`the time ${time} is not now (${this.now}) or later`);
    this.spend(50);
    this.heap.push(time, this.actions.push(action) - 1);
  }

  runNext(): void {
    const id = this.heap.pop();
    const action = this.actions[id] as () => void;
    this.actions[id] = undefined;
    action();
  }

  /** A step is about the work of looking at one attempt. */
  spend(steps: number): void {
    this.steps += steps;
    if (this.steps <= MAX_STEPS) return;
    throw new Error(
      `the replication has used its ${MAX_STEPS} steps at ${Math.round(this.now)} simulated seconds. ` +
        'Raise nodeMtbf or heartbeat, or lower maxSimSeconds',
    );
  }
}
