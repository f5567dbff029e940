import { dalyInterval } from './daly.ts';
import { checkpointPolicy, every, type Marks, type RuleParams } from './policy.ts';

/**
 * The marks of the policies with mirrors, which follow `intervalRule`.
 *
 * @example create: ({ params }) => ({ marks: marksByRule(params), mirrored: true }),
 */
export function marksByRule(params: RuleParams): (work: number) => Marks {
  return every(params.intervalRule === 'fixed' ? params.interval : dalyInterval(params));
}

/**
 * Two copies that take turns at the marks, so that each pays for half of them (Wu, Jin, Zhang and Guo 2019).
 *
 * @example mirrored.create({ params }).marks(86_400) // { interval, count } for a day of work
 */
export const mirrored = checkpointPolicy.define({
  name: 'mirrored',
  create: ({ params }) => ({ marks: marksByRule(params), mirrored: true }),
});
