import { expm1, type StreamSource } from '../kernel/index.ts';
import { type DailyStreams, dailyStreams } from './daily-streams.ts';
import { type Plan, routesWithout, type Settings } from './plan.ts';
import type { Routes } from './routes.ts';
import { SLOTS_PER_HOUR } from './units.ts';

const chancePerSlot = (meanHours: number): number => -expm1(-1 / (SLOTS_PER_HOUR * meanHours));

/** The chances in a slot that a link fails if it is up and returns if it is down, and the share of slots that it is down. */
export function failureLaw({ linkMtbfHours, linkRepairHours }: Settings): {
  failure: number;
  repair: number;
  downShare: number;
} {
  const failure = linkMtbfHours === 0 ? 0 : chancePerSlot(linkMtbfHours);
  const repair = chancePerSlot(linkRepairHours);
  return { failure, repair, downShare: failure / (failure + repair) };
}

/** Which links are up. A link is down while it has failed at random or is in an outage, which are independent. */
export class Failures {
  readonly down: boolean[];
  routes: Routes;
  private readonly plan: Plan;
  private readonly streamsAt: DailyStreams;
  private readonly failureChance: number;
  private readonly repairChance: number;
  /** That a link is down in the first slot: as in the long run, unless the start is cold. */
  private readonly firstChance: number;
  private readonly failed: boolean[];
  private readonly outages: number[];
  private stepsTaken = 0;

  constructor(plan: Plan, stream: StreamSource) {
    const { links } = plan.model;
    const { failure, repair, downShare } = failureLaw(plan.settings);
    this.plan = plan;
    this.routes = plan.routes;
    this.streamsAt = dailyStreams(plan, stream, 'failures', links.length);
    this.failureChance = failure;
    this.repairChance = repair;
    this.firstChance = plan.firstMeasuredSlot === 0 ? failure : downShare;
    this.down = links.map(() => false);
    this.failed = links.map(() => false);
    this.outages = links.map(() => 0);
  }

  enter(slot: number): void {
    const { down, failed, outages } = this;
    const { outageSteps } = this.plan;
    while (this.stepsTaken < outageSteps.length && outageSteps[this.stepsTaken].slot === slot) {
      const { link, step } = outageSteps[this.stepsTaken++];
      outages[link] += step;
    }
    const streams = this.streamsAt(slot);
    const failureChance = slot === 0 ? this.firstChance : this.failureChance;
    let changed = false;
    for (let link = 0; link < down.length; link++) {
      if (streams[link].uniform() < (failed[link] ? this.repairChance : failureChance)) failed[link] = !failed[link];
      const isDown = failed[link] || outages[link] > 0;
      changed ||= isDown !== down[link];
      down[link] = isDown;
    }
    if (changed) this.routes = routesWithout(this.plan, (link) => down[link]);
  }
}
