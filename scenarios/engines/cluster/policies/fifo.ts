import { fifoScheduler } from '../scheduler.ts';
import { mapreducePolicy } from './policy.ts';

export const fifo = mapreducePolicy.define({ name: 'fifo', create: ({ view }) => fifoScheduler(view) });
