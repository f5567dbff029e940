import { transferPolicy } from './transfer.ts';
import { valleyFill } from './valley-fill.ts';

/**
 * Fills the same valleys link by link. It is a greedy rule after NetStitcher, and not that system's optimiser.
 *
 * @example const inner = storeForward.create(context); // in the create of a policy that builds on it
 */
export const storeForward = transferPolicy.define({
  name: 'store-forward',
  create: (context) => ({ ...valleyFill.create(context), storesOnTheWay: true }),
});
