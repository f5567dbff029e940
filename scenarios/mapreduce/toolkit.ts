/** `croupier/mapreduce`: what a user needs to write a policy for this scenario, or to wrap one of ours. */
import { mapreducePolicy } from '../engines/cluster/policies/policy.ts';

export const definePolicy = mapreducePolicy.define;

export type {
  Attempt,
  ClusterView,
  Job,
  Machine,
  Node,
  Placement,
  Scheduler,
  Stage,
  Task,
} from '../engines/cluster/index.ts';
export { fair } from '../engines/cluster/policies/fair.ts';
export { fifo } from '../engines/cluster/policies/fifo.ts';
export { expectedEnergy, lwrEgs } from '../engines/cluster/policies/lwr-egs.ts';
export { mtdls } from '../engines/cluster/policies/mtdls.ts';
export type { PolicyContext } from '../engines/cluster/policies/policy.ts';
export { type Position, SlotQueues } from '../engines/cluster/policies/slot-queues.ts';
