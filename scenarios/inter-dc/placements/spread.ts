import { placementPolicy } from './placement.ts';

/**
 * Assigns the services to the core sites in turn, the largest first.
 *
 * @example const inner = spread.create(context); // in the create of a policy that builds on it
 */
export const spread = placementPolicy.define({
  name: 'spread',
  create({ services, coreSites }) {
    const bySize = services.toSorted((one, other) => other.share - one.share);
    return { homes: services.map((service) => coreSites[bySize.indexOf(service) % coreSites.length]) };
  },
});
