import type { CheckpointRule } from '../../checkpoint/policies/policy.ts';
import type { Plan } from '../plan.ts';

export const NO_PROCESSOR = -1;

/** The second copies that a policy adds to a plan. `processor` is NO_PROCESSOR for a task that has none. */
export type SecondCopies =
  | { readonly kind: 'mirror'; readonly processor: Int32Array }
  | {
      readonly kind: 'backup';
      readonly processor: Int32Array;
      /** From the original's start to the backup's, in microseconds. A lag of the task's whole work is passive. */
      readonly lag: Float64Array;
    };

export interface ProtectionSettings {
  readonly alpha: number;
  readonly mirrorPadding: number;
}

export interface WorkflowPolicy {
  /** Decides on the marks of every task that has no backup. */
  readonly rule: CheckpointRule;
  /** Processors beyond the plan's are numbered on from them, with no holes. */
  secondCopies?(plan: Plan, settings: ProtectionSettings): SecondCopies;
}
