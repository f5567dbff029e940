/** `croupier/checkpoint`: what a user needs to write a checkpoint rule, or to wrap one of ours. */
import { checkpointPolicy } from '../engines/checkpointing/policies/policy.ts';

/** The rule works as the `policy` of `workflow` too. */
export const definePolicy = checkpointPolicy.define;

export { daly, dalyInterval } from '../engines/checkpointing/policies/daly.ts';
export { optimal } from '../engines/checkpointing/policies/optimal.ts';
export {
  type CheckpointPolicy,
  every,
  type Marks,
  type RuleContext,
} from '../engines/checkpointing/policies/policy.ts';
export { young } from '../engines/checkpointing/policies/young.ts';
