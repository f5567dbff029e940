/** `croupier/inter-dc`: what a user needs to write a placement or a transfer policy, or to wrap one of ours. */
import { placementPolicy } from './placements/placement.ts';
import { transferPolicy } from './transfers/transfer.ts';

/**
 * Declares a placement for `inter-dc`, which gives each service a home.
 *
 * @example
 * export default definePlacement({
 *   name: 'one-site',
 *   create: ({ services, coreSites }) => ({ homes: services.map(() => coreSites[0]) }),
 * });
 */
export const definePlacement = placementPolicy.define;
/**
 * Declares a transfer policy for `inter-dc`, which decides how fast background data moves.
 *
 * @example
 * export default defineTransferPolicy({
 *   name: 'half',
 *   create: () => ({ room: (link) => link.capacity / 2 - link.load }),
 * });
 */
export const defineTransferPolicy = transferPolicy.define;

export type { Service, Site } from './model.ts';
export { coLocate } from './placements/co-locate.ts';
export { affinity, type Placement, type PlacementContext, separationCost } from './placements/placement.ts';
export { spread } from './placements/spread.ts';
export { immediate } from './transfers/immediate.ts';
export { storeForward } from './transfers/store-forward.ts';
export type { Batch, LinkState, TransferContext, TransferPolicy } from './transfers/transfer.ts';
export { valleyFill } from './transfers/valley-fill.ts';
export { SLOTS_PER_DAY, SLOTS_PER_HOUR } from './units.ts';
