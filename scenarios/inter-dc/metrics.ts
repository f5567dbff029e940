import type { Measurements, Metrics } from '../kernel/index.ts';
import { percentile95 } from './series.ts';
import type { Simulation } from './simulation.ts';
import type { Totals } from './totals.ts';
import { GB_PER_VOLUME, SLOTS_PER_HOUR } from './units.ts';

const share = (label: string, description: string) =>
  ({ label, description, better: 'neither', kind: 'averaged', optional: true }) as const;

export const metrics = {
  billedGbps: {
    label: 'billed bandwidth',
    description: "the sum over links of the busier direction's 95th percentile",
    unit: 'Gb/s',
    better: 'lower',
  },
  backlogGb: {
    label: 'backlog',
    description: 'background data that has not arrived at the end, and so is not fully billed',
    unit: 'GB',
    better: 'lower',
  },
  peakLinkGbps: {
    label: 'peak link load',
    description: 'the highest load of any link, in one direction and one slot',
    unit: 'Gb/s',
    better: 'lower',
  },
  meanTransferHours: {
    label: 'mean transfer time',
    description: 'from release to delivery, by volume, of the background data that arrived',
    unit: 'h',
    better: 'lower',
    kind: 'averaged',
    steadyState: true,
    optional: true,
  },
  missedDeadlines: {
    label: 'missed deadlines',
    description: 'batches that were due and had not arrived',
    better: 'lower',
  },
  missedDeadlineRate: {
    label: 'share of deadlines missed',
    description: 'missed deadlines over the batches that were due',
    better: 'lower',
    optional: true,
  },
  lostGb: {
    label: 'lost traffic',
    description: 'client and triggered traffic that found no route or no room',
    unit: 'GB',
    better: 'lower',
  },
  triggeredD2dGbps: {
    label: 'triggered traffic',
    description: 'mean traffic between sites that clients trigger, as carried, each byte once',
    unit: 'Gb/s',
    better: 'lower',
    kind: 'averaged',
  },
  d2cShare: share('D2C share', 'at observeSite: client traffic that it serves'),
  d2dShare: share('D2D share', 'at observeSite: traffic between sites that starts or ends there'),
  transitD2cShare: share('transit D2C share', 'at observeSite: client traffic that another site serves'),
  transitD2dShare: share('transit D2D share', 'at observeSite: traffic between two other sites'),
  backgroundShareOfD2d: share('background share of D2D', 'at observeSite: the part of D2D that clients do not trigger'),
  backlogGrowth: {
    label: 'backlog growth',
    description: 'growth of the backlog in the measured days, over the data released in them',
    better: 'neither',
  },
} as const satisfies Metrics;

export type MetricName = keyof typeof metrics;

/** The shares at the observed site. One whose denominator is 0 is absent. */
export function siteShares(totals: Totals): Partial<Record<MetricName, number>> {
  const d2d = totals.triggeredD2d + totals.backgroundD2d;
  const atSite = totals.d2c + totals.transitD2c + d2d + totals.transitD2d;
  return {
    ...(atSite > 0 && {
      d2cShare: totals.d2c / atSite,
      d2dShare: d2d / atSite,
      transitD2cShare: totals.transitD2c / atSite,
      transitD2dShare: totals.transitD2d / atSite,
    }),
    ...(d2d > 0 && { backgroundShareOfD2d: totals.backgroundD2d / d2d }),
  };
}

/** `loads` holds each directed link's load in the measured slots. */
export function measure(
  { totals, background }: Simulation,
  loads: readonly Float64Array[],
): Measurements<typeof metrics> {
  let billedGbps = 0;
  for (let hop = 0; hop < loads.length; hop += 2)
    billedGbps += Math.max(percentile95(loads[hop]), percentile95(loads[hop + 1]));
  const missedDeadlines = background.due - background.onTime;
  const growth = totals.released > 0 ? 1 - totals.delivered / totals.released : 0;
  return {
    billedGbps,
    backlogGb: GB_PER_VOLUME * background.backlog,
    peakLinkGbps: Math.max(...loads.map((series) => series.reduce((peak, load) => Math.max(peak, load)))),
    ...(totals.delivered > 0 && { meanTransferHours: totals.delay / totals.delivered / SLOTS_PER_HOUR }),
    missedDeadlines,
    ...(background.due > 0 && { missedDeadlineRate: missedDeadlines / background.due }),
    lostGb: GB_PER_VOLUME * totals.lost,
    triggeredD2dGbps: totals.triggered / loads[0].length,
    ...siteShares(totals),
    // The two sums differ by rounding where the same data is sent in pieces.
    backlogGrowth: Math.abs(growth) < 1e-10 ? 0 : growth,
  };
}
