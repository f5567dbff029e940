import {
  CHECKPOINT_POLICY,
  type CheckpointPolicy,
  RULE_PARAMETERS,
  type RuleParams,
} from '../../engines/checkpointing/index.ts';
import { policyKind } from '../../kernel/index.ts';
import type { Plan } from '../plan.ts';

/** The processor of the second copy of a task that has none. */
export const NO_PROCESSOR = -1;

/** The second copies that a policy adds to a plan. `processor` is NO_PROCESSOR for a task that has none. */
export type SecondCopies =
  | { readonly kind: 'mirror'; readonly processor: ArrayLike<number> }
  | {
      readonly kind: 'backup';
      readonly processor: ArrayLike<number>;
      /** From the original's start to the backup's, in microseconds. A lag of the task's whole work is passive. */
      readonly lag: ArrayLike<number>;
    };

/** The parameters that a policy may see. */
export const POLICY_PARAMETERS = [...RULE_PARAMETERS, 'alpha', 'mirrorPadding'] as const;

/** What a policy's `create` is given. */
export interface PolicyContext {
  readonly params: RuleParams & { readonly alpha: number; readonly mirrorPadding: number };
}

/** A task that has a backup takes no checkpoints, so `marks` is asked only about the others. */
export interface WorkflowPolicy extends CheckpointPolicy {
  /** Processors beyond the plan's are numbered on from them, with no holes. The plan is the policy's own copy. */
  secondCopies?(plan: Plan): SecondCopies;
}

export const workflowPolicy = policyKind<PolicyContext, WorkflowPolicy>(CHECKPOINT_POLICY);
