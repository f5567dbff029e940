import { SLOTS_PER_HOUR } from '../units.ts';
import { transferPolicy } from './transfer.ts';

/**
 * Fills each link up to its level, and up to its capacity for a batch that is urgent or late.
 *
 * @example const inner = valleyFill.create(context); // in the create of a policy that builds on it
 */
export const valleyFill = transferPolicy.define({
  name: 'valley-fill',
  create({ params }) {
    const urgentSlots = SLOTS_PER_HOUR * params.urgentHours;
    return {
      room: (link, batch, slot) => (batch.dueSlot - slot < urgentSlots ? link.capacity : link.level) - link.load,
    };
  },
});
