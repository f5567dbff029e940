/** `croupier/checkpoint`: what a user needs to write a checkpoint rule, or to wrap one of ours. */
import { checkpointPolicy } from '../engines/checkpointing/index.ts';

/**
 * Declares a checkpoint rule. It works as the `policy` of `checkpoint` and of `workflow`.
 *
 * @example export default definePolicy({ name: 'hourly', create: () => ({ marks: every(3600) }) });
 */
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
