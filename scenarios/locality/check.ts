import { type CheckContext, defaultsOf } from '../kernel/index.ts';
import { backlogLimit, LIMITS } from './limits.ts';
import { type Params, parameters } from './parameters.ts';
import { automaticWarmup, type Plan, planOf } from './plan.ts';

type Context = CheckContext<Params>;

function checkCluster({ params, refuse }: Context): void {
  const { servers, racks, replicas, localRate, rackRate, remoteRate, rackDelay, remoteDelay } = params;
  if (servers % racks !== 0) {
    const above = Math.ceil(servers / racks) * racks;
    refuse(
      `${servers} servers do not divide into ${racks} equal racks; make servers a multiple of racks, such as ${above}`,
      'servers',
      'racks',
    );
  }
  if (replicas > servers) {
    refuse(
      `${replicas} replicas do not fit on ${servers} servers; set replicas to ${servers} or less`,
      'replicas',
      'servers',
    );
  }
  if (rackRate > localRate) {
    refuse(
      `rackRate ${rackRate} is above localRate ${localRate}; rates are speeds, so make localRate ≥ rackRate ≥ remoteRate`,
      'rackRate',
      'localRate',
    );
  }
  if (remoteRate > rackRate) {
    refuse(
      `remoteRate ${remoteRate} is above rackRate ${rackRate}; rates are speeds, so make localRate ≥ rackRate ≥ remoteRate`,
      'remoteRate',
      'rackRate',
    );
  }
  if (remoteDelay < rackDelay) {
    refuse(
      `remoteDelay ${remoteDelay} is below rackDelay ${rackDelay}; both count from arrival, so set remoteDelay to ${rackDelay} or more`,
      'remoteDelay',
      'rackDelay',
    );
  }
}

function checkHotSet({ params, refuse }: Context): void {
  const { servers, racks, replicas, hotRacks, hotServers } = params;
  const rackSize = servers / racks;
  if (hotRacks > racks) {
    refuse(`hotRacks is ${hotRacks} but racks is ${racks}; set hotRacks to ${racks} or less`, 'hotRacks', 'racks');
  }
  if (hotServers > rackSize) {
    refuse(
      `hotServers is ${hotServers} but a rack has ${rackSize} servers; set hotServers to ${rackSize} or less`,
      'hotServers',
      'servers',
      'racks',
    );
  }
  if (hotRacks * hotServers < replicas) {
    refuse(
      `the hot set of ${hotRacks} × ${hotServers} servers cannot hold ${replicas} replicas; raise hotRacks or hotServers, or lower replicas`,
      'hotServers',
      'hotRacks',
      'replicas',
    );
  }
}

function checkLength({ params, refuse }: Context, { warmup, arrivalRate }: Plan): void {
  const { servers, load, replicas } = params;
  if (warmup > LIMITS.warmup) {
    refuse(
      `the automatic warm-up for ${servers} servers at load ${load} is ${warmup} tasks, above the limit of ${LIMITS.warmup}; lower servers or load, or set warmup`,
      'servers',
      'load',
    );
  }
  const total = warmup + params.tasks;
  if ((total / arrivalRate) * params.localRate > LIMITS.horizon) {
    refuse(
      `${total} tasks at load ${load} last over ${LIMITS.horizon.toExponential()} local running times, too long for the clock to time one; raise load, or lower tasks or warmup`,
      'load',
      'tasks',
      'warmup',
    );
  }
  // No policy serves faster than the capacity, so at least this many tasks are left at the last measured arrival.
  const backlog = Math.round(total * (1 - 1 / load));
  if (backlog > backlogLimit(replicas)) {
    refuse(
      `${total} tasks at load ${load} leave about ${backlog} waiting, above the limit of ${backlogLimit(replicas)} for ${replicas} replicas; lower load, tasks or warmup`,
      'load',
      'tasks',
      'warmup',
      'servers',
    );
  }
}

function warnOfDoubtfulResults({ params, warn }: Context, { warmup }: Plan): void {
  const { serviceDistribution, paretoShape, load } = params;
  if (serviceDistribution === 'pareto' && paretoShape <= 2) {
    warn(
      `with paretoShape ${paretoShape} the wait in a single-server queue has an infinite mean, so the times may grow with the length of the run; use a shape above 2`,
    );
  }
  if (load < 1 && warmup < automaticWarmup(params) / 2) {
    warn(
      `warmup ${warmup} is under half of the automatic ${automaticWarmup(params)} at load ${load}, so the cluster may still be filling and times may come out too low; set warmup to auto`,
    );
  }
  if (params.errorMode === 'uniform' && params.estimateError !== 0) {
    warn(
      'errorMode uniform scales all believed rates alike, which changes no decision; use it as a control, and non-local, remote-only or random to test robustness',
    );
  }
}

const DEFAULTS = defaultsOf(parameters.shape);
const SHAPES = { geometric: 'geometricP', lognormal: 'lognormalSigma', pareto: 'paretoShape' } as const;

/** A shape alone does not switch its distribution on, and the results could be published as if it had. */
function warnOfUnusedShapes({ params, warn }: Context): void {
  for (const [distribution, shape] of Object.entries(SHAPES)) {
    if (params.serviceDistribution === distribution || params[shape] === DEFAULTS[shape]) continue;
    warn(
      `${shape} has no effect while serviceDistribution is ${params.serviceDistribution}; set that to ${distribution}`,
    );
  }
}

export function check(context: Context): void {
  checkCluster(context);
  if (context.params.hotFraction > 0) checkHotSet(context);
  const plan = planOf(context.params);
  checkLength(context, plan);
  warnOfDoubtfulResults(context, plan);
  warnOfUnusedShapes(context);
}
