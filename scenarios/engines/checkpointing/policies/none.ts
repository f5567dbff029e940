import { checkpointPolicy, every } from './policy.ts';

/**
 * No checkpoints: a failure loses the whole task.
 *
 * @example none.create({ params }).marks(86_400) // { interval, count } for a day of work
 */
export const none = checkpointPolicy.define({ name: 'none', create: () => ({ marks: every(Infinity) }) });
