import { fifoScheduler } from '../scheduler.ts';
import { mapreducePolicy } from './policy.ts';

/**
 * The earliest job with a task to start gets the next free slot.
 *
 * @example const inner = fifo.create(context); // in the create of a policy that builds on it
 */
export const fifo = mapreducePolicy.define({ name: 'fifo', create: ({ view }) => fifoScheduler(view) });
