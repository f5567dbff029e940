/** What all replications of a point have in common. */
import { cholesky, type Matrix } from './cholesky.ts';
import { modulo, shapeAt } from './daily-curve.ts';
import { linkBetween, type Model, siteNamed } from './model.ts';
import type { Params } from './parameters.ts';
import { type Hop, hopsOf, type Route, Routes } from './routes.ts';
import { SLOTS_PER_DAY, SLOTS_PER_HOUR } from './units.ts';
import { settlingDays } from './warm-up.ts';

export type Settings = Omit<Params, 'placement' | 'transferPolicy'>;

export interface Pair {
  readonly from: number;
  readonly to: number;
  readonly meanGbps: number;
  /** With every link up. */
  readonly route: Route;
}

/** A region's demand over its mean, which is `values[(slot + lead) mod length]`. */
export interface Shape {
  readonly values: readonly number[];
  readonly lead: number;
}

export interface Plan {
  readonly settings: Settings;
  readonly model: Model;
  readonly homes: readonly number[];
  readonly observed: number;
  /** Where `warmupDays` begin, after the settling days. Outages, profiles and traces count their slots from here. */
  readonly firstWarmupSlot: number;
  readonly firstMeasuredSlot: number;
  readonly slots: number;
  readonly hops: readonly (Hop & { readonly capacity: number })[];
  /** With every link up. */
  readonly routes: Routes;
  readonly pairs: readonly Pair[];
  readonly shapes: readonly Shape[];
  /** The Cholesky factor of the services' correlation. */
  readonly mixing: Matrix;
  /** In time order: +1 where an outage begins, and -1 where it ends. */
  readonly outageSteps: readonly { readonly slot: number; readonly link: number; readonly step: number }[];
}

function shapeOf({ profileFile, diurnalAmplitude, peakHour }: Settings, utcOffset: number, firstSlot: number): Shape {
  const curve = { amplitude: diurnalAmplitude, peakHour: peakHour - utcOffset };
  if (profileFile === undefined)
    return { values: Array.from({ length: SLOTS_PER_DAY }, (_, slot) => shapeAt(curve, slot)), lead: 0 };
  const lead = Math.round(SLOTS_PER_HOUR * (profileFile.peakHour - curve.peakHour));
  return { values: profileFile.shape, lead: modulo(lead - firstSlot, profileFile.shape.length) };
}

export function planOf(
  settings: Settings,
  model: Model,
  homes: readonly number[],
  earlierDays = settlingDays(settings, model),
): Plan {
  const firstWarmupSlot = SLOTS_PER_DAY * earlierDays;
  const hops = hopsOf(model).map((hop) => ({
    ...hop,
    capacity: model.links[hop.index >> 1].gbps ?? settings.linkGbps,
  }));
  const routes = new Routes(model, hops);
  const pairs = model.backgroundPairs.map((pair) => {
    const [from, to] = [siteNamed(model, pair.from), siteNamed(model, pair.to)];
    return { from, to, meanGbps: settings.backgroundGbps * pair.weight, route: routes.between(from, to) as Route };
  });
  const outageSteps = model.outages.flatMap((outage) => {
    const link = linkBetween(model, outage);
    return [
      { slot: firstWarmupSlot + outage.fromSlot, link, step: 1 },
      { slot: firstWarmupSlot + outage.toSlot, link, step: -1 },
    ];
  });
  return {
    settings,
    model,
    homes,
    observed: siteNamed(model, settings.observeSite),
    firstWarmupSlot,
    firstMeasuredSlot: firstWarmupSlot + SLOTS_PER_DAY * settings.warmupDays,
    slots: firstWarmupSlot + SLOTS_PER_DAY * (settings.warmupDays + settings.days),
    hops,
    routes,
    pairs,
    shapes: model.sites.map(({ utcOffset }) => shapeOf(settings, utcOffset, firstWarmupSlot)),
    mixing: cholesky(model.correlation) as Matrix,
    outageSteps: outageSteps.sort((one, other) => one.slot - other.slot),
  };
}

export const routesWithout = ({ model, hops }: Plan, isDown: (link: number) => boolean): Routes =>
  new Routes(
    model,
    hops.filter(({ index }) => !isDown(index >> 1)),
  );
