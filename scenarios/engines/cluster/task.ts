import type { Attempt } from './attempt.ts';
import type { Demand } from './demand.ts';
import { NONE } from './index-set.ts';
import type { Stage } from './job.ts';
import type { Node } from './node.ts';

/** `unready`: its stage is not ready. `lost`: it must run again, but the failure has not been detected yet. */
export type TaskState = 'unready' | 'pending' | 'running' | 'lost' | 'done';

/**
 * One piece of a stage, which may take several attempts.
 *
 * @example if (task.startable && task.hasBlockOn(node)) return { task, node };
 */
export class Task {
  readonly stage: Stage;
  readonly index: number;
  readonly demand: Demand;
  state: TaskState = 'unready';
  /** The id of the node where it last succeeded, which holds its output, or NONE. */
  node = NONE;
  /** How long that attempt took. */
  seconds = 0;

  // The rest is the engine's bookkeeping.
  attempts = 0;
  /** A running attempt. Its `twin` is the other, if there are two. */
  attempt: Attempt | undefined = undefined;
  /** It is counted among the readers of its inputs. */
  reading = false;

  constructor(stage: Stage, index: number, demand: Demand) {
    this.stage = stage;
    this.index = index;
    this.demand = demand;
  }

  get cpu(): number {
    return this.demand.cpu;
  }

  get diskMb(): number {
    return this.demand.diskMb;
  }

  get netMb(): number {
    return this.demand.netMb;
  }

  get outputMb(): number {
    return this.demand.outputMb;
  }

  get hasBlock(): boolean {
    return this.demand.hasBlock;
  }

  get blockMb(): number {
    return this.demand.blockMb;
  }

  get fetchMb(): number {
    return this.demand.fetchMb;
  }

  get inputs(): Demand['inputs'] {
    return this.demand.inputs;
  }

  get preferredNode(): number {
    return this.demand.preferredNode;
  }

  /** The ids of the nodes that store its block. */
  get holders(): number[] {
    const { blocks, taskCount } = this.stage;
    const copies = blocks.length / taskCount;
    return this.hasBlock ? blocks.slice(this.index * copies, (this.index + 1) * copies) : [];
  }

  get name(): string {
    return `${this.stage.job.name} ${this.stage.name} ${this.index}`;
  }

  /** Whether a policy may start it now. */
  get startable(): boolean {
    return this.state === 'pending' && !this.stage.blocked;
  }

  hasBlockOn(node: Node): boolean {
    const { blocks, taskCount } = this.stage;
    const copies = (blocks.length / taskCount) | 0;
    for (let copy = 0; copy < copies; copy++) if (blocks[this.index * copies + copy] === node.id) return true;
    return false;
  }

  /** The traffic that a policy expects: `netMb` and all fetches, less a block that the node holds. */
  expectedNetMb(node: Node): number {
    return this.netMb + (this.hasBlockOn(node) ? this.fetchMb - this.blockMb : this.fetchMb);
  }

  /** The estimate e, in seconds. */
  estimate(node: Node): number {
    return node.machine.estimate(this.cpu, this.diskMb, this.expectedNetMb(node));
  }
}
