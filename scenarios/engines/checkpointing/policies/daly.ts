import { checkpointPolicy, every, type RuleParams } from './policy.ts';

/**
 * Daly's (2006) higher-order optimum: three terms of a series in x = δ / 2M, which holds for x < 1.
 *
 * @example dalyInterval({ checkpointCost: 60, mtbf: 86_400 }) // about 3180 seconds
 */
export function dalyInterval({ checkpointCost, mtbf }: Pick<RuleParams, 'checkpointCost' | 'mtbf'>): number {
  const x = checkpointCost / (2 * mtbf);
  if (x >= 1) return mtbf;
  return Math.sqrt(2 * checkpointCost * mtbf) * (1 + Math.sqrt(x) / 3 + x / 9) - checkpointCost;
}

/**
 * A checkpoint after every `dalyInterval` of work.
 *
 * @example daly.create({ params }).marks(86_400) // { interval, count } for a day of work
 */
export const daly = checkpointPolicy.define({
  name: 'daly',
  create: ({ params }) => ({ marks: every(dalyInterval(params)) }),
});
