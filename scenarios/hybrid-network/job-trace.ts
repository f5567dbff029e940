import { EventHeap, type Tracer } from '../kernel/index.ts';
import type { Jobs } from './jobs.ts';

/** Draws each finished job as a span. Spans on one track may not cross, so there is a track for each job that runs at once. */
export function traceJobs({ arrivalSec, seconds, flowsLeft }: Jobs, trace: Tracer): void {
  const busyTracks = new EventHeap();
  for (let job = 0; job < seconds.length; job++) {
    if (flowsLeft[job] > 0) continue;
    const [start, end] = [arrivalSec[job], arrivalSec[job] + seconds[job]];
    const track = busyTracks.nextTime <= start ? busyTracks.pop() : busyTracks.size;
    busyTracks.push(end, track);
    trace.span(`jobs ${track}`, `job ${job}`, start, end);
  }
}
