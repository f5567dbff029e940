import { daly } from './daly.ts';
import { fixed } from './fixed.ts';
import type { CheckpointPolicy } from './policy.ts';

/** Two copies that take turns at the marks, so that each pays for half of them (Wu, Jin, Zhang and Guo 2019). */
export const mirrored: CheckpointPolicy = {
  rule: (settings) => (settings.intervalRule === 'fixed' ? fixed : daly).rule(settings),
  mirrored: true,
};
