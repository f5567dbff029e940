import { dalyInterval } from './daly.ts';
import { checkpointPolicy, every, type Marks, type RuleParams } from './policy.ts';

/** The marks of the policies with mirrors, which follow `intervalRule`. */
export function marksByRule(params: RuleParams): (work: number) => Marks {
  return every(params.intervalRule === 'fixed' ? params.interval : dalyInterval(params));
}

/** Two copies that take turns at the marks, so that each pays for half of them (Wu, Jin, Zhang and Guo 2019). */
export const mirrored = checkpointPolicy.define({
  name: 'mirrored',
  create: ({ params }) => ({ marks: marksByRule(params), mirrored: true }),
});
