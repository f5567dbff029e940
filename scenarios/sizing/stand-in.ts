/** A log gives its nodes' cores and nothing else. Until the user describes them, this type stands in. */
import type { NodeType } from '../engines/cluster/index.ts';

/** Calibration absorbs the guessed rates as long as the job stays on this type. */
export const standIn = (cores: number): NodeType => ({
  name: 'traced',
  cores,
  speed: 2,
  memoryMb: 4000 * cores,
  diskRate: 50 * cores,
  netRate: 50 * cores,
  pricePerHour: 0,
});

function keeps(type: NodeType, ...members: (keyof NodeType)[]): boolean {
  const guessed = standIn(type.cores);
  return type.name === guessed.name && members.every((member) => type[member] === guessed[member]);
}

export const hasStandInRates = (type: NodeType): boolean => keeps(type, 'speed', 'diskRate', 'netRate');

/** A stand-in with no price has no cost metric. */
export const isUnpriced = (type: NodeType): boolean => keeps(type, 'pricePerHour');

/** A price of 1 on a stand-in is a placeholder. Using it would report node-hours as money. */
export const countsNodeHours = (type: NodeType): boolean => hasStandInRates(type) && type.pricePerHour === 1;
