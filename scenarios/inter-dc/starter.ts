import type { Starter } from '../kernel/index.ts';
import type { Model } from './model.ts';
import { MAX_CO_LOCATED } from './placements/co-locate.ts';

export const starterFor = ({ services }: Model): Starter => ({
  sweep: {
    transferPolicy: ['immediate', 'valley-fill', 'store-forward'],
    placement: services.length > MAX_CO_LOCATED ? ['spread'] : ['spread', 'co-locate'],
  },
  compare: { by: 'transferPolicy' },
  replications: 100,
});
