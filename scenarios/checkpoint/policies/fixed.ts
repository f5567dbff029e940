import { type CheckpointPolicy, every } from './policy.ts';

/** The interval that the study gives. */
export const fixed: CheckpointPolicy = {
  rule: ({ interval }) => every(interval),
};
