/** Which metrics no chance can move at a point. Noise has no upper bound, so with it a loss or a delay is only rare. */
import { type MetricName, metrics } from './metrics.ts';
import type { Plan } from './plan.ts';
import { transferPolicies } from './transfers/index.ts';

/** Whether a route can pass through the observed site. */
function mayRelay({ settings, model, hops, routes, observed }: Plan): boolean {
  if (settings.linkMtbfHours > 0 || model.outages.length > 0)
    return hops.filter(({ to }) => to === observed).length > 1;
  return model.sites.some((_, from) =>
    model.sites.some((_, to) => to !== observed && routes.between(from, to)?.some((hop) => hop.to === observed)),
  );
}

export function fixedMetrics(plan: Plan, transferPolicy: string): MetricName[] {
  const { settings, model, pairs, observed } = plan;
  const fixedForeground = settings.noiseSigma === 0 && settings.linkMtbfHours === 0;
  const noBackground = pairs.every(({ meanGbps }) => meanGbps === 0);
  const noTriggered = settings.fetchRatio === 0 && settings.couplingRatio === 0;
  // A user's policy may draw random numbers.
  const isBuiltIn = transferPolicies.some(({ name }) => name === transferPolicy);
  const all = Object.keys(metrics) as MetricName[];
  if (fixedForeground && (noBackground || (settings.backgroundCv === 0 && isBuiltIn))) return all;
  const relays = mayRelay(plan);
  const isFixed: Partial<Record<MetricName, boolean>> = {
    lostGb: fixedForeground,
    triggeredD2dGbps: fixedForeground || noTriggered,
    backlogGb: noBackground,
    backlogGrowth: noBackground,
    missedDeadlines: noBackground,
    backgroundShareOfD2d: noBackground || noTriggered,
    transitD2dShare: !relays,
    transitD2cShare: settings.remoteFraction === 0 || !(relays || model.sites[observed].core),
  };
  return all.filter((name) => isFixed[name]);
}
