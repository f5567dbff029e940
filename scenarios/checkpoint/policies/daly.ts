import { type CheckpointPolicy, every } from './policy.ts';

/** Daly's (2006) higher-order optimum: three terms of a series in x = δ / 2M, which holds for x < 1. */
export const daly: CheckpointPolicy = {
  rule({ checkpointCost, mtbf }) {
    const x = checkpointCost / (2 * mtbf);
    if (x >= 1) return every(mtbf);
    return every(Math.sqrt(2 * checkpointCost * mtbf) * (1 + Math.sqrt(x) / 3 + x / 9) - checkpointCost);
  },
};
