import { type Traffic, type Window, windowOf } from './traffic.ts';

/** When each job arrives, and how long it takes. */
export class Jobs {
  /** Of the measured jobs. */
  unfinished: number;
  readonly arrivalSec: Float64Array;
  readonly seconds: Float64Array;
  readonly flowsLeft: Int32Array;
  private readonly window: Window;

  constructor(traffic: Traffic) {
    const { jobs, job, arrivalSec } = traffic;
    this.window = windowOf(traffic);
    this.unfinished = this.window.endJob - this.window.firstJob;
    this.arrivalSec = new Float64Array(jobs);
    this.seconds = new Float64Array(jobs);
    this.flowsLeft = new Int32Array(jobs);
    for (let flow = 0; flow < job.length; flow++) {
      if (this.flowsLeft[job[flow]]++ === 0) this.arrivalSec[job[flow]] = arrivalSec[flow];
    }
  }

  /** One of a job's flows has ended, `elapsed` seconds after `time`. */
  flowEnded(job: number, time: number, elapsed: number): void {
    if (--this.flowsLeft[job] > 0) return;
    this.seconds[job] = time - this.arrivalSec[job] + elapsed;
    if (job >= this.window.firstJob && job < this.window.endJob) this.unfinished--;
  }
}
