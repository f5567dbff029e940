/** Time runs in slots of five minutes from 00:00 UTC. A volume is in Gb/s × slots, so it is also a slot's load. */
export const SLOTS_PER_HOUR = 12;
/** A slot lasts five minutes. */
export const SLOTS_PER_DAY = 288;
export const SLOT_SECONDS = 300;
export const GB_PER_VOLUME = 37.5;
