import type { Plan } from './plan.ts';
import { NO_PROCESSOR, type ProtectionSettings, type SecondCopies, type WorkflowPolicy } from './policies/policy.ts';

/** A plan with the second copies that a policy gave it. */
export interface ProtectedPlan {
  readonly plan: Plan;
  readonly secondCopies: SecondCopies;
  /** How many tasks have a mirror. */
  readonly keyTasks: number;
  /** How many processors have any booking. */
  readonly processorsUsed: number;
}

export function protect(plan: Plan, policy: WorkflowPolicy, settings: ProtectionSettings): ProtectedPlan {
  const secondCopies = policy.secondCopies?.(plan, settings) ?? {
    kind: 'mirror',
    processor: new Int32Array(plan.graph.size).fill(NO_PROCESSOR),
  };
  const placed = secondCopies.processor.filter((processor) => processor !== NO_PROCESSOR);
  return {
    plan,
    secondCopies,
    keyTasks: secondCopies.kind === 'mirror' ? placed.length : 0,
    processorsUsed: placed.reduce((used, processor) => Math.max(used, processor + 1), plan.processors),
  };
}

export function hasMirror({ secondCopies }: ProtectedPlan, task: number): boolean {
  return secondCopies.kind === 'mirror' && secondCopies.processor[task] !== NO_PROCESSOR;
}
