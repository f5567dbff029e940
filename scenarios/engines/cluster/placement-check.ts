import type { Node } from './node.ts';
import type { Placement } from './scheduler.ts';
import { Task } from './task.ts';

/** Policies are not type-checked, so a placement may hold anything. */
export function checkPlacement({ task, node, slot }: Placement, nodes: readonly Node[]): void {
  if (!(task instanceof Task) || node == null || nodes[node.id] !== node) {
    throw new TypeError("the policy's next() must return { task, node }, with objects of the cluster's, or undefined");
  }
  if (!task.startable) {
    const state = task.state === 'pending' ? 'waiting for lost input' : task.state;
    throw new Error(`the policy chose ${task.name}, which is ${state}. Choose a task that is startable`);
  }
  if (!node.hasFreeSlot) {
    throw new Error(`the policy chose node ${node.id}, which is ${node.up ? 'full' : 'down'}. Check hasFreeSlot first`);
  }
  if (slot !== undefined && !(slot >>> 0 === slot && slot < node.machine.slots && node.attempts[slot] === undefined)) {
    throw new Error(`the policy chose slot ${slot} of node ${node.id}, which is no free slot. Leave slot out`);
  }
}
