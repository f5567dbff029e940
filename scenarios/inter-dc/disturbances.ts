/** How many link failures move each metric. One slot at mean demand, with each link down in turn, shows which do. */
import { type CheckContext, equivalentCount, exp, sum } from '../kernel/index.ts';
import { meanDemand } from './demand.ts';
import { failureLaw } from './failures.ts';
import { Foreground } from './foreground.ts';
import { Link } from './link.ts';
import { type MetricName, siteShares } from './metrics.ts';
import type { Params } from './parameters.ts';
import { type Plan, routesWithout } from './plan.ts';
import type { Routes } from './routes.ts';
import { Totals } from './totals.ts';
import { immediate } from './transfers/immediate.ts';
import { SLOTS_PER_DAY } from './units.ts';
import { drainDays } from './warm-up.ts';

interface MeanSlot {
  /** Of each link, in its busier direction. */
  readonly loads: readonly number[];
  /** For some metrics, a quantity that moves when the metric does. */
  readonly indicators: Partial<Record<MetricName, number>>;
}

/** A change of less than this share is rounding error. */
const ROUNDING = 1e-9;

/**
 * `waits` tells whether data waits for valleys. It then finds no room on a detour, whose levels were set without it.
 */
function meanSlot(plan: Plan, routes: Routes, waits: boolean): MeanSlot {
  const links = plan.hops.map((hop) => new Link(hop));
  const totals = new Totals();
  new Foreground(plan, links).send(meanDemand(plan), routes, totals);
  let heldUp = 0;
  for (const { from, to, meanGbps, route: usual } of plan.pairs) {
    const route = routes.between(from, to);
    if (route === undefined) {
      heldUp += meanGbps;
      continue;
    }
    const sent = Math.max(
      0,
      Math.min(meanGbps, ...route.map(({ index }) => links[index].capacity - links[index].load)),
    );
    const isDetour = usual.some(({ index }, at) => route[at]?.index !== index);
    heldUp += waits && isDetour ? meanGbps : meanGbps - sent;
    for (const { index } of route) links[index].load += sent;
    if (from === plan.observed || to === plan.observed) totals.backgroundD2d += sent;
    else if (route.some((hop) => hop.to === plan.observed)) totals.transitD2d += sent;
  }
  const loads = plan.model.links.map((_, link) => Math.max(links[2 * link].load, links[2 * link + 1].load));
  const indicators = {
    peakLinkGbps: Math.max(...loads),
    meanTransferHours: heldUp,
    missedDeadlines: heldUp,
    missedDeadlineRate: heldUp,
    lostGb: totals.lost,
    triggeredD2dGbps: totals.triggered,
    ...siteShares(totals),
  };
  return { loads, indicators };
}

/** The links whose failures move a metric, where each counts by its effect over the largest effect of any. */
function linksThatMove(effects: readonly number[]): number {
  const largest = Math.max(...effects);
  return largest > 0 ? sum(effects) / largest : 0;
}

/**
 * An outage that outlasts the 5% of slots that the bill forgives moves it about this many times as far as a shorter
 * one.
 */
const LONG_OUTAGE_EFFECT = 30;

/** What one outage counts for in the bill, where the few long ones decide the mean. */
function billedShare({ days, linkRepairHours }: Params): number {
  const long = exp(-(0.05 * 24 * days) / linkRepairHours);
  return equivalentCount([
    { count: 1 - long, size: 1 },
    { count: long, size: LONG_OUTAGE_EFFECT },
  ]);
}

const change = (from = 0, to = 0): number => (Math.abs(to - from) > ROUNDING * from ? Math.abs(to - from) : 0);

export function declareFailures(plan: Plan, { params, disturbance }: CheckContext<Params>): void {
  if (params.linkMtbfHours === 0) return;
  const { failure, downShare } = failureLaw(params);
  const measuredSlots = SLOTS_PER_DAY * params.days;
  // A link that is down when the slots begin counts too. If most are down, those that are up are the rare ones.
  const atFirst = params.warmupDays === 0 ? 0 : Math.min(downShare, 1 - downShare);
  const inSlots = (slots: number): number => atFirst + slots * failure * (1 - downShare);
  const waits = params.transferPolicy.name !== immediate.name;
  const intact = meanSlot(plan, plan.routes, waits);
  const failed = plan.model.links.map((_, down) =>
    meanSlot(
      plan,
      routesWithout(plan, (link) => link === down),
      waits,
    ),
  );
  const effectsOn = (name: MetricName): number[] =>
    failed.map(({ indicators }) => change(intact.indicators[name], indicators[name]));
  const declare = (name: MetricName, effects: readonly number[], perLink = inSlots(measuredSlots)): void =>
    disturbance('link failures that move a metric', perLink * linksThatMove(effects), [name]);

  for (const name of Object.keys(intact.indicators) as MetricName[]) declare(name, effectsOn(name));
  // A percentile responds to the load that a detour adds, and far less to the load that a failed link loses.
  const added = failed.map(({ loads }) => sum(loads.map((load, link) => Math.max(0, load - intact.loads[link]))));
  const hasDetours = added.some((gbps) => gbps > ROUNDING * sum(intact.loads));
  if (hasDetours) declare('billedGbps', added, inSlots(measuredSlots) * billedShare(params));
  else declare('billedGbps', intact.loads);
  if (!waits) return;
  // Only a failure late in the run still shows in the backlog at its end.
  const lateSlots = Math.min(measuredSlots, SLOTS_PER_DAY * drainDays(params, params.linkRepairHours));
  for (const name of ['backlogGb', 'backlogGrowth'] as const)
    declare(name, effectsOn('meanTransferHours'), inSlots(lateSlots));
}
