/** The nodes that a job was traced on, as far as the catalogue's `sourceType` describes them. */

import type { NodeType } from '../engines/cluster/index.ts';
import { counted, rounded } from '../kernel/index.ts';
import type { Profile } from './profile.ts';

/**
 * A task of the model has a core to itself, so nodes that ran more tasks than their type has cores count as larger ones
 * of its kind. Crowding a small node's disk with all those tasks would make the job's I/O look cheaper than it is.
 */
export function tracedNode({ sourceSlots }: Profile, type: NodeType): NodeType {
  const size = sourceSlots / type.cores;
  if (size <= 1) return type;
  const { memoryMb, diskRate, netRate } = type;
  return { ...type, cores: sourceSlots, memoryMb: size * memoryMb, diskRate: size * diskRate, netRate: size * netRate };
}

export const enlargementNotes = ({ sourceSlots }: Profile, { name, cores }: NodeType): string[] =>
  sourceSlots <= cores
    ? []
    : [
        `each traced node ran ${sourceSlots} tasks at once, but ${name} has ${counted(cores, 'core')}, so it is taken to have been ${rounded(sourceSlots / cores)} times as large in cores, memory, disk and network. If it was smaller, times and costs are too high. Describe it in a nodeTypesFile`,
      ];
