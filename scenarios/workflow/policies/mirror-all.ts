import { mirrored } from '../../checkpoint/policies/mirrored.ts';
import { placeMirrors } from './place-mirrors.ts';
import type { WorkflowPolicy } from './policy.ts';

/** Mirrors every task. */
export const mirrorAll: WorkflowPolicy = {
  rule: mirrored.rule,
  secondCopies: (plan, { mirrorPadding }) => placeMirrors(plan, () => true, mirrorPadding),
};
