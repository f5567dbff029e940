/** Checks, plans and explains a point. */
import { type CheckContext, type PrepareContext, refusePolicyErrors, significant } from '../kernel/index.ts';
import { declareFailures } from './disturbances.ts';
import { fixedMetrics } from './fixed-metrics.ts';
import { meanLoads } from './mean-load.ts';
import { DEFAULT_MODEL, siteNamed, siteNames } from './model.ts';
import { DEFAULTS, type Params } from './parameters.ts';
import { homesOf, separationCost } from './placements/placement.ts';
import { type Plan, planOf } from './plan.ts';
import { SLOTS_PER_DAY } from './units.ts';
import { maxDays } from './warm-up.ts';

export function prepare({ params, shared }: PrepareContext<Params>): Plan {
  const homes = shared('homes', ['placement', 'modelFile'], ({ placement, modelFile }) =>
    homesOf(placement, modelFile ?? DEFAULT_MODEL),
  );
  return planOf(params, params.modelFile ?? DEFAULT_MODEL, homes);
}

function warnOfDoubtfulSettings(plan: Plan, warn: (message: string) => void): void {
  const { settings, model, firstWarmupSlot } = plan;
  const [firstMeasuredSlot, slots] = [plan.firstMeasuredSlot - firstWarmupSlot, plan.slots - firstWarmupSlot];
  const full = meanLoads(plan).find(({ foreground, background, capacity }) => foreground + background > capacity);
  if (full !== undefined) {
    warn(
      `the link ${full.name} is offered more than its capacity on average. Traffic that is lost or unsent is not ` +
        'billed, so read lostGb and backlogGb beside the bill, or raise linkGbps',
    );
  }
  if (settings.profileFile !== undefined && settings.diurnalAmplitude !== DEFAULTS.diurnalAmplitude)
    warn('diurnalAmplitude has no effect while profileFile is given');
  if (settings.profileFile === undefined && settings.profileColumn !== DEFAULTS.profileColumn)
    warn('profileColumn has no effect without profileFile');
  if (model.outages.some(({ fromSlot }) => fromSlot >= slots))
    warn(`an outage begins after the last slot, ${slots - 1}, so it has no effect. Raise days`);
  if (model.outages.some(({ toSlot }) => toSlot <= firstMeasuredSlot))
    warn(`an outage ends in the warm-up. The measured days begin at slot ${firstMeasuredSlot}`);
  if (settings.warmupDays === 0)
    warn('with no warm-up the first day has no level, so every transfer policy sends at once on it. Raise warmupDays');
}

export function check(context: CheckContext<Params>): void {
  const { params, refuse, warn, fixed } = context;
  const model = params.modelFile ?? DEFAULT_MODEL;
  if (siteNamed(model, params.observeSite) < 0)
    refuse(`observeSite is ${params.observeSite}, which is no site. Use one of ${siteNames(model)}`, 'observeSite');
  if (params.days + params.warmupDays > maxDays(model)) {
    refuse(
      `days and warmupDays come to ${params.days + params.warmupDays}, but the limit for this many links and background pairs is ${maxDays(model)}. Lower them`,
      'days',
      'warmupDays',
      'modelFile',
    );
  }
  const plan = refusePolicyErrors(
    (message) => refuse(message, 'placement', 'modelFile'),
    () => prepare(context),
  );
  warnOfDoubtfulSettings(plan, warn);
  declareFailures(plan, context);
  fixed(...fixedMetrics(plan, params.transferPolicy.name));
}

export function explain(plan: Plan): string {
  const { model, homes } = plan;
  const servicesAt = (site: number): string =>
    model.services.flatMap(({ name }, service) => (homes[service] === site ? name : [])).join(', ') || 'nothing';
  return [
    ...model.sites.flatMap(({ name, core }, site) => (core ? `${name} is the home of ${servicesAt(site)}` : [])),
    `The warm-up lasts ${plan.firstMeasuredSlot / SLOTS_PER_DAY} days.`,
    `Separation cost: ${significant(separationCost(model, homes))}`,
    'Mean load with every link up, in Gb/s:',
    ...meanLoads(plan).map(
      ({ name, foreground, background, capacity }) =>
        `  ${name}: ${significant(foreground)} foreground and ${significant(background)} background, of ${capacity}`,
    ),
  ].join('\n');
}
