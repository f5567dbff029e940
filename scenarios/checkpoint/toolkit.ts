/** `croupier/checkpoint`: what a user needs to write a checkpoint rule, or to wrap one of ours. */
import { checkpointPolicy } from '../engines/checkpointing/index.ts';

/** The rule works as the `policy` of `workflow` too. */
export const definePolicy = checkpointPolicy.define;

export {
  type CheckpointPolicy,
  daly,
  dalyInterval,
  every,
  type Marks,
  optimal,
  type RuleContext,
  young,
} from '../engines/checkpointing/index.ts';
