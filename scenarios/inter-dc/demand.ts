import { exp, ln, type StreamSource } from '../kernel/index.ts';
import { type DailyStreams, dailyStreams } from './daily-streams.ts';
import type { Plan } from './plan.ts';

/** Gb/s, by region and then by service. */
export type Demand = readonly Float64Array[];

export const meanDemand = ({ model, settings }: Plan): Demand =>
  model.sites.map(({ weight }) =>
    Float64Array.from(model.services, ({ share }) => settings.clientGbps * weight * share),
  );

/** A daily curve times lognormal noise of mean 1, whose logarithm is a stationary AR(1) process in each region. */
export class ClientDemand {
  /** The standardised noise, by region and then by service. */
  readonly noise: Float64Array[];
  private readonly plan: Plan;
  private readonly streamsAt: DailyStreams;
  private readonly means: Demand;
  private readonly demand: Demand;
  private readonly draws: Float64Array;

  constructor(plan: Plan, stream: StreamSource) {
    const { sites, services } = plan.model;
    this.plan = plan;
    this.streamsAt = dailyStreams(plan, stream, 'demand', sites.length);
    this.means = meanDemand(plan);
    this.noise = sites.map(() => new Float64Array(services.length));
    this.demand = sites.map(() => new Float64Array(services.length));
    this.draws = new Float64Array(services.length);
  }

  /** Slots must come in order. Every call fills the same arrays. */
  at(slot: number): Demand {
    const { draws, demand } = this;
    const { mixing, shapes, settings } = this.plan;
    const sigma = settings.noiseSigma;
    const streams = this.streamsAt(slot);
    // The first slot takes its noise from the kernel's lognormal, so that the kernel sees how heavy the tail is.
    const showsTail = slot === 0 && sigma > 0;
    const kept = slot === 0 ? 0 : settings.noisePersistence;
    const renewed = Math.sqrt(1 - kept * kept);
    for (let region = 0; region < demand.length; region++) {
      const { values, lead } = shapes[region];
      const shape = values[(slot + lead) % values.length];
      const noise = this.noise[region];
      for (let service = 0; service < draws.length; service++) {
        draws[service] = showsTail ? ln(streams[region].lognormal(0, sigma)) / sigma : streams[region].normal();
        let mixed = 0;
        for (let other = 0; other <= service; other++) mixed += mixing[service][other] * draws[other];
        noise[service] = kept * noise[service] + renewed * mixed;
        demand[region][service] = this.means[region][service] * shape * exp(sigma * (noise[service] - sigma / 2));
      }
    }
    return demand;
  }
}
