import type { CheckpointPolicy } from './policy.ts';

/** No checkpoints: a failure loses the whole task. */
export const none: CheckpointPolicy = {
  rule: () => (work) => ({ interval: work, count: 0 }),
};
