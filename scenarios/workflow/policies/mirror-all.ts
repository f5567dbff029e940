import { mirrored } from '../../engines/checkpointing/index.ts';
import { workflowPolicy } from './policy.ts';

/** Mirrors every task. */
export const mirrorAll = workflowPolicy.define({ name: 'mirror-all', create: mirrored.create });
