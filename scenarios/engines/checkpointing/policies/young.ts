import { checkpointPolicy, every } from './policy.ts';

/**
 * Young's (1974) first-order optimum, √(2δM).
 *
 * @example young.create({ params }).marks(86_400) // { interval, count } for a day of work
 */
export const young = checkpointPolicy.define({
  name: 'young',
  create: ({ params }) => ({ marks: every(Math.sqrt(2 * params.checkpointCost * params.mtbf)) }),
});
