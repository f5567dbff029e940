import { log1p, PolicyGuard, type StreamSource } from '../kernel/index.ts';
import { Background } from './background.ts';
import { type DailyStreams, dailyStreams } from './daily-streams.ts';
import { ClientDemand } from './demand.ts';
import { Failures } from './failures.ts';
import { Foreground } from './foreground.ts';
import { Link } from './link.ts';
import type { Params } from './parameters.ts';
import type { Plan } from './plan.ts';
import { Totals } from './totals.ts';
import { SLOTS_PER_DAY } from './units.ts';

/** One replication, a slot at a time. Demand, batch sizes and failures have streams that no policy affects. */
export class Simulation {
  readonly links: readonly Link[];
  readonly failures: Failures;
  readonly background: Background;
  totals = new Totals();
  private readonly plan: Plan;
  private readonly demand: ClientDemand;
  private readonly foreground: Foreground;
  private readonly batchStreamsAt: DailyStreams;
  /** Of the logarithm of a batch's size. */
  private readonly batchVariance: number;
  private slot = 0;

  constructor(plan: Plan, chosen: Params['transferPolicy'], stream: StreamSource) {
    const { deadlineHours, urgentHours, fillHeadroom, backgroundCv } = plan.settings;
    const context = {
      params: { deadlineHours, urgentHours, fillHeadroom },
      sites: structuredClone(plan.model.sites),
      random: stream('transfer policy'),
    };
    const guard = new PolicyGuard('transferPolicy', chosen.name, () => `in slot ${this.slot}`);
    const policy = guard.call('create', () => chosen.create(context));
    this.plan = plan;
    this.links = plan.hops.map((hop) => new Link(hop));
    this.failures = new Failures(plan, stream);
    this.demand = new ClientDemand(plan, stream);
    this.foreground = new Foreground(plan, this.links);
    this.background = new Background(plan, this.links, policy, guard);
    this.batchStreamsAt = dailyStreams(plan, stream, 'batches', plan.pairs.length);
    this.batchVariance = log1p(backgroundCv * backgroundCv);
  }

  step(slot: number): void {
    const { failures, background, totals, batchVariance } = this;
    const { pairs, settings } = this.plan;
    this.slot = slot;
    const slotOfDay = slot % SLOTS_PER_DAY;
    if (slot > 0 && slotOfDay === 0) for (const link of this.links) link.endDay(settings.fillHeadroom);
    failures.enter(slot);
    this.foreground.send(this.demand.at(slot), failures.routes, totals);
    for (const link of this.links) link.foregroundToday[slotOfDay] = link.foreground;
    const batchStreams = this.batchStreamsAt(slot);
    for (let pair = 0; pair < pairs.length; pair++) {
      const factor = batchStreams[pair].lognormal(-batchVariance / 2, Math.sqrt(batchVariance));
      background.release(pair, pairs[pair].meanGbps * factor, slot, totals);
    }
    background.send(slot, failures.routes, totals);
  }
}
