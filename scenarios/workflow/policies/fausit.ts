import { mirrored } from '../../checkpoint/policies/mirrored.ts';
import { placeMirrors } from './place-mirrors.ts';
import type { WorkflowPolicy } from './policy.ts';

/** Mirrors the key tasks: those whose total slack is less than `alpha` times their work (Wu et al. 2019). */
export const fausit: WorkflowPolicy = {
  rule: mirrored.rule,
  secondCopies: (plan, { alpha, mirrorPadding }) =>
    placeMirrors(plan, (task) => plan.slack.total[task] / plan.work[task] < alpha, mirrorPadding),
};
