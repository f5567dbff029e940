import { type CheckContext, type PrepareContext, type StreamSource, sum } from '../../kernel/index.ts';
import { Jobs } from '../jobs.ts';
import { type Network, networkOf } from '../network.ts';
import type { Params } from '../parameters.ts';
import { minJobSeconds, type Traffic, totalMb } from '../traffic.ts';

/** When jobs would be active if each took its least time. A network with circuits is busy for longer. */
export interface Activity {
  readonly busySec: number;
  /** The idle stretches that end with an arrival, and their total length. */
  readonly gaps: number;
  readonly idleSec: number;
}

/** Of jobs that all arrive at time 0. */
export const busyFor = (busySec: number): Activity => ({ busySec, gaps: 0, idleSec: 0 });

/** What to expect of a replication, for checks and explanations. No replication depends on it. */
export interface Outline {
  readonly jobs: number;
  readonly flows: number;
  readonly mb: number;
  readonly lastArrivalSec: number;
  /** The longest time that a job takes by itself, and the sum of those times, if racks send at `plainRackRate`. */
  readonly longestSec: number;
  readonly serialSec: number;
  readonly activity: Activity;
}

/** The most that differs between replications. Other 'rack numbers' are the same flows with the racks renamed. */
export type Chance = 'nothing' | 'rack numbers' | 'arrivals and racks' | 'sizes';

export interface Workload {
  chance(params: Params): Chance;
  check(context: CheckContext<Params>): void;
  outline(context: PrepareContext<Params>): Outline;
  /** Only a stream of jobs has a second start. A fixed set of jobs begins in one way. */
  traffic(params: Params, stream: StreamSource, secondStart?: boolean): Traffic;
}

/** What a rack can send to one other if its circuit visits all racks in turn. */
export const plainRackRate = ({ edgeRate, packetRate, circuitRate, racks }: Network): number =>
  Math.min(edgeRate, packetRate + circuitRate / racks);

/** The parameters on which the outline of a file depends. */
export const HARDWARE = ['racks', 'hostsPerRack', 'hostGbps', 'circuitGbps', 'oversubscription'] as const;

function activityOf(traffic: Traffic, network: Network): Activity {
  const least = minJobSeconds(traffic, network, network.edgeRate);
  const { arrivalSec } = new Jobs(traffic);
  let [gaps, idleSec, busyUntil] = [0, 0, 0];
  for (const job of [...least.keys()].sort((a, b) => arrivalSec[a] - arrivalSec[b])) {
    if (arrivalSec[job] > busyUntil) {
      gaps++;
      idleSec += arrivalSec[job] - busyUntil;
    }
    busyUntil = Math.max(busyUntil, arrivalSec[job] + least[job]);
  }
  return { busySec: Math.max(0, busyUntil - idleSec), gaps, idleSec };
}

export function outlineOf(traffic: Traffic, params: Pick<Params, (typeof HARDWARE)[number]>): Outline {
  const network = networkOf(params);
  const alone = minJobSeconds(traffic, network, plainRackRate(network));
  return {
    jobs: traffic.jobs,
    flows: traffic.job.length,
    mb: totalMb(traffic),
    lastArrivalSec: traffic.arrivalSec.at(-1) ?? 0,
    longestSec: alone.reduce((longest, seconds) => Math.max(longest, seconds), 0),
    serialSec: sum(alone),
    activity: activityOf(traffic, network),
  };
}
