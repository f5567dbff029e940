import { NONE } from './index-set.ts';
import type { Input, TaskSpec } from './specs.ts';

const NO_INPUTS: readonly Input[] = [];

/** A `TaskSpec` with its defaults filled in. Tasks that share a spec share its demand. */
export class Demand {
  readonly cpu: number;
  readonly diskMb: number;
  readonly netMb: number;
  readonly outputMb: number;
  readonly hasBlock: boolean;
  readonly blockMb: number;
  readonly inputs: readonly Input[];
  /** The block and the inputs together. */
  readonly fetchMb: number;
  /** A node's id, or NONE. */
  readonly preferredNode: number;

  constructor(spec: TaskSpec) {
    this.cpu = spec.cpu ?? 0;
    this.diskMb = spec.diskMb ?? 0;
    this.netMb = spec.netMb ?? 0;
    this.outputMb = spec.outputMb ?? 0;
    this.hasBlock = spec.blockMb !== undefined;
    this.blockMb = spec.blockMb ?? 0;
    this.inputs = spec.inputs ?? NO_INPUTS;
    this.preferredNode = spec.preferredNode ?? NONE;
    let fetchMb = this.blockMb;
    for (const { mb } of this.inputs) fetchMb += mb;
    this.fetchMb = fetchMb;
  }

  /** What is wrong with it on a cluster of this many nodes, if anything. */
  fault(nodes: number): string | undefined {
    const { cpu, diskMb, netMb, outputMb, fetchMb, preferredNode } = this;
    if (
      !(Math.min(cpu, diskMb, netMb, outputMb, fetchMb) >= 0 && cpu + diskMb + netMb + outputMb + fetchMb < Infinity)
    ) {
      const demands = `cpu ${cpu}, diskMb ${diskMb}, netMb ${netMb}, fetchMb ${fetchMb}, outputMb ${outputMb}`;
      return `needs finite demands of 0 or more, not ${demands}`;
    }
    const known = Number.isInteger(preferredNode) && preferredNode >= NONE && preferredNode < nodes;
    return known ? undefined : `prefers node ${preferredNode}, which the cluster does not have`;
  }
}
