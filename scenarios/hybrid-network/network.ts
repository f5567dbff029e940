/** The sizes and rates of the network. Rates are in MB/s, for each direction. */
export interface Network {
  readonly racks: number;
  readonly hostsPerRack: number;
  readonly hostRate: number;
  /** All hosts of a rack together. */
  readonly edgeRate: number;
  /** A rack's link to the packet network. */
  readonly packetRate: number;
  readonly circuitRate: number;
}

interface Hardware {
  readonly racks: number;
  readonly hostsPerRack: number;
  readonly hostGbps: number;
  readonly circuitGbps: number;
  readonly oversubscription: number;
}

const MB_PER_GIGABIT = 125;

/** The partner of a rack that has no circuit. */
export const NO_RACK = -1;

export function networkOf({ racks, hostsPerRack, hostGbps, circuitGbps, oversubscription }: Hardware): Network {
  const hostRate = hostGbps * MB_PER_GIGABIT;
  const edgeRate = hostsPerRack * hostRate;
  const circuitRate = circuitGbps * MB_PER_GIGABIT;
  return Object.freeze({
    racks,
    hostsPerRack,
    hostRate,
    edgeRate,
    packetRate: edgeRate / oversubscription,
    circuitRate,
  });
}

/** The same network with no limit on its packet links. */
export const withFullBisection = (network: Network): Network => Object.freeze({ ...network, packetRate: Infinity });

/** One number for two racks, whichever is named first. Keys ascend with the lower rack, then with the higher. */
export const pairKey = (racks: number, a: number, b: number): number => (a < b ? a * racks + b : b * racks + a);

export const racksOfPair = (racks: number, key: number): [number, number] => [Math.floor(key / racks), key % racks];
