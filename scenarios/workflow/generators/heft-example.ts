import { TaskGraph } from '../graph.ts';

/** Seconds that tasks 0 to 9 take on each of three processors. */
const RUNTIMES = [
  [14, 13, 11, 13, 12, 13, 7, 5, 18, 21],
  [16, 19, 13, 8, 13, 16, 15, 11, 12, 7],
  [9, 18, 19, 17, 10, 9, 11, 14, 20, 16],
];

const FROM = [0, 0, 0, 0, 0, 1, 1, 2, 3, 3, 4, 5, 6, 7, 8];
const TO = [1, 2, 3, 4, 5, 7, 8, 6, 7, 8, 8, 7, 9, 9, 9];
const TRANSFER_SECONDS = [18, 12, 9, 11, 14, 19, 16, 23, 27, 23, 13, 15, 17, 11, 13];

/** The worked example of Topcuoglu, Hariri and Wu (2002), whose HEFT schedule ends at 80. */
export function heftExample(): TaskGraph {
  const means = RUNTIMES[0].map((_, task) => RUNTIMES.reduce((sum, row) => sum + row[task], 0) / RUNTIMES.length);
  const edges = { from: FROM, to: TO, bytes: TRANSFER_SECONDS };
  // At one byte per second, an edge's bytes are its transfer time.
  return new TaskGraph({ ids: means.map((_, task) => `t${task}`), runtimes: means, edges }, 1, RUNTIMES);
}
