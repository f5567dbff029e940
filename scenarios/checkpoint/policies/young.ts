import { type CheckpointPolicy, every } from './policy.ts';

/** Young's (1974) first-order optimum, √(2δM). */
export const young: CheckpointPolicy = {
  rule: ({ checkpointCost, mtbf }) => every(Math.sqrt(2 * checkpointCost * mtbf)),
};
