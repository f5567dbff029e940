import { marksByRule } from '../../engines/checkpointing/index.ts';
import { placeMirrors } from './place-mirrors.ts';
import { workflowPolicy } from './policy.ts';

/**
 * Mirrors the key tasks: those whose total slack is less than `alpha` times their work (Wu et al. 2019).
 *
 * @example const inner = fausit.create(context); // in the create of a policy that builds on it
 */
export const fausit = workflowPolicy.define({
  name: 'fausit',
  create: ({ params }) => ({
    marks: marksByRule(params),
    secondCopies: (plan) =>
      placeMirrors(plan, (task) => plan.slack.total[task] / plan.work[task] < params.alpha, params.mirrorPadding),
  }),
});
