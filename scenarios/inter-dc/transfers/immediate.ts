import { transferPolicy } from './transfer.ts';

/**
 * Sends at once whatever the links can carry.
 *
 * @example const inner = immediate.create(context); // in the create of a policy that builds on it
 */
export const immediate = transferPolicy.define({
  name: 'immediate',
  create: () => ({ room: (link) => link.capacity - link.load }),
});
