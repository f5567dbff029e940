import type { Stream } from '../kernel/index.ts';
import { BATCH } from './constants.ts';
import type { Params } from './parameters.ts';
import type { Plan } from './plan.ts';

type SizeSampler = (sizes: Float64Array, stream: Stream, params: Params) => void;

/** Each fills `sizes` with draws of mean 1. */
const SIZE_SAMPLERS: Record<Params['serviceDistribution'], SizeSampler> = {
  exponential(sizes, stream) {
    stream.exponentials(sizes);
  },
  deterministic(sizes) {
    sizes.fill(1);
  },
  geometric(sizes, stream, { geometricP: p }) {
    for (let at = 0; at < sizes.length; at++) sizes[at] = p * stream.geometric(p);
  },
  lognormal(sizes, stream, { lognormalSigma: sigma }) {
    for (let at = 0; at < sizes.length; at++) sizes[at] = stream.lognormal(-0.5 * sigma * sigma, sigma);
  },
  pareto(sizes, stream, { paretoShape: shape }) {
    for (let at = 0; at < sizes.length; at++) sizes[at] = stream.pareto(shape, 1 - 1 / shape);
  },
};

/** The endless sequence of a replication's tasks. Nothing that a policy does can change it. */
export class Workload {
  readonly arrivalTimes = new Float64Array(BATCH);
  readonly sizes = new Float64Array(BATCH);
  /** The replicas of each task of the batch, one task after another. */
  readonly replicas: Int32Array;
  private readonly params: Params;
  private readonly meanGap: number;
  private readonly arrivalStream: Stream;
  private readonly sizeStream: Stream;
  private readonly allServers: Int32Array;
  private readonly hotSet: Int32Array;
  /** How many of the tasks not yet drawn arrive at time 0. */
  private burstLeft: number;

  constructor(params: Params, { arrivalRate, burst }: Plan, arrivalStream: Stream, sizeStream: Stream) {
    const { servers, racks, hotFraction, hotRacks, hotServers } = params;
    this.replicas = new Int32Array(BATCH * params.replicas);
    this.params = params;
    this.meanGap = 1 / arrivalRate;
    this.burstLeft = burst;
    this.arrivalStream = arrivalStream;
    this.sizeStream = sizeStream;
    this.allServers = new Int32Array(servers).map((_, server) => server);
    this.hotSet = new Int32Array(hotFraction > 0 ? hotRacks * hotServers : 0).map(
      (_, at) => Math.floor(at / hotServers) * (servers / racks) + (at % hotServers),
    );
  }

  /** Replaces the batch by the tasks that follow it. */
  drawBatch(): void {
    this.drawArrivalTimes();
    this.drawReplicas();
    SIZE_SAMPLERS[this.params.serviceDistribution](this.sizes, this.sizeStream, this.params);
  }

  private drawArrivalTimes(): void {
    const { arrivalTimes, arrivalStream, meanGap } = this;
    let time = arrivalTimes[BATCH - 1];
    arrivalStream.exponentials(arrivalTimes);
    if (this.burstLeft > 0) {
      // The gaps are drawn and dropped, so that every later task is the same as without a burst.
      arrivalTimes.fill(0, 0, this.burstLeft);
      this.burstLeft -= BATCH;
    }
    for (let at = 0; at < BATCH; at++) {
      time += meanGap * arrivalTimes[at];
      arrivalTimes[at] = time;
    }
  }

  /** The first steps of a Fisher-Yates shuffle give distinct uniform servers, whatever order the pool was left in. */
  private drawReplicas(): void {
    const { replicas, arrivalStream } = this;
    const { hotFraction, replicas: perTask } = this.params;
    for (let first = 0; first < replicas.length; first += perTask) {
      const pool = hotFraction > 0 && arrivalStream.uniform() < hotFraction ? this.hotSet : this.allServers;
      for (let index = 0; index < perTask; index++) {
        const drawn = index + arrivalStream.integer(pool.length - index);
        const server = pool[drawn];
        pool[drawn] = pool[index];
        pool[index] = server;
        replicas[first + index] = server;
      }
    }
  }
}
