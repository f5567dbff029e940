import { checkpointPolicy, every } from './policy.ts';

/** No checkpoints: a failure loses the whole task. */
export const none = checkpointPolicy.define({ name: 'none', create: () => ({ marks: every(Infinity) }) });
