/** `croupier/mapreduce`: what a user needs to write a policy for this scenario, or to wrap one of ours. */
import { mapreducePolicy } from '../engines/cluster/index.ts';

export const definePolicy = mapreducePolicy.define;

export {
  type Attempt,
  type ClusterView,
  expectedEnergy,
  fair,
  fifo,
  type Job,
  lwrEgs,
  type Machine,
  mtdls,
  type Node,
  type Placement,
  type PolicyContext,
  type Position,
  type Scheduler,
  SlotQueues,
  type Stage,
  type Task,
} from '../engines/cluster/index.ts';
