import { sum } from '../kernel/index.ts';
import type { Network } from './network.ts';

/** The jobs that are measured, where others arrive before and after them. Each job is then one flow. */
export interface Window {
  readonly firstJob: number;
  readonly endJob: number;
  /** The time that counts as 0 for `makespanSec` and `circuitFailAtSec`. */
  readonly originSec: number;
}

/** Flows in order of arrival, as columns of plain data. Jobs are numbered from 0, and each has a flow. */
export interface Traffic {
  jobs: number;
  readonly job: number[];
  readonly arrivalSec: number[];
  readonly src: number[];
  readonly dst: number[];
  readonly mb: number[];
  readonly width: number[];
  /** Absent if every job is measured. */
  window?: Window;
}

export interface Flow {
  readonly job: number;
  readonly arrivalSec: number;
  readonly src: number;
  readonly dst: number;
  readonly mb: number;
  readonly width: number;
}

export const noTraffic = (): Traffic => ({ jobs: 0, job: [], arrivalSec: [], src: [], dst: [], mb: [], width: [] });

export function addFlow(traffic: Traffic, { job, arrivalSec, src, dst, mb, width }: Flow): void {
  traffic.jobs = Math.max(traffic.jobs, job + 1);
  traffic.job.push(job);
  traffic.arrivalSec.push(arrivalSec);
  traffic.src.push(src);
  traffic.dst.push(dst);
  traffic.mb.push(mb);
  traffic.width.push(width);
}

export const windowOf = ({ window, jobs }: Traffic): Window => window ?? { firstJob: 0, endJob: jobs, originSec: 0 };

/** Of the measured jobs. */
export const totalMb = ({ mb, window }: Traffic): number => sum(window ? mb.slice(window.firstJob, window.endJob) : mb);

/**
 * For each job, the larger of its busiest rack's bytes, in or out, over `rackRate`, and of any of its flows' size over
 * that flow's cap. At the edge's rate, no network of these hosts can be faster.
 */
export function minJobSeconds(traffic: Traffic, { racks, hostRate }: Network, rackRate: number): Float64Array {
  const { job, src, dst, mb, width } = traffic;
  const NONE = -1;
  const lastOfJob = new Int32Array(traffic.jobs).fill(NONE);
  const previous = new Int32Array(job.length);
  for (let flow = 0; flow < job.length; flow++) {
    previous[flow] = lastOfJob[job[flow]];
    lastOfJob[job[flow]] = flow;
  }
  const [sent, received] = [new Float64Array(racks), new Float64Array(racks)];
  return Float64Array.from(lastOfJob, (last) => {
    let seconds = 0;
    for (let flow = last; flow !== NONE; flow = previous[flow]) {
      sent[src[flow]] += mb[flow];
      received[dst[flow]] += mb[flow];
      const busiest = Math.max(sent[src[flow]], received[dst[flow]]);
      seconds = Math.max(seconds, busiest / rackRate, mb[flow] / (width[flow] * hostRate));
    }
    for (let flow = last; flow !== NONE; flow = previous[flow]) {
      sent[src[flow]] = 0;
      received[dst[flow]] = 0;
    }
    return seconds;
  });
}
