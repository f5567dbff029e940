import { type ChosenPolicy, describeValue, PolicyGuard, policyKind } from '../../kernel/index.ts';
import { coreSitesOf, type Model } from '../model.ts';

/** What a placement's `create` is given. */
export interface PlacementContext extends Pick<Model, 'sites' | 'links' | 'services' | 'correlation'> {
  /** Only the policy's own. */
  readonly params: object;
  /** Indexes into `sites`. */
  readonly coreSites: readonly number[];
}

/** What a placement's `create` returns. */
export interface Placement {
  /** One of `coreSites` for each service. */
  readonly homes: readonly number[];
}

export const placementPolicy = policyKind<PlacementContext, Placement>('inter-dc placement');

type Services = Pick<Model, 'services' | 'correlation'>;

/**
 * What two services exchange when their homes differ, per unit of `couplingRatio` × `clientGbps`.
 *
 * @example affinity(context, 0, 1) // between the first two services
 */
export const affinity = ({ services, correlation }: Services, one: number, other: number): number =>
  Math.max(correlation[one][other], 0) * Math.min(services[one].share, services[other].share);

/** The affinity of the last of `homes`' services with the earlier ones that live elsewhere. */
export function addedCost(model: Services, homes: readonly number[], last: number): number {
  let cost = 0;
  for (let other = 0; other < last; other++) if (homes[other] !== homes[last]) cost += affinity(model, last, other);
  return cost;
}

/**
 * The sum of the affinities of all separated pairs.
 *
 * @example separationCost(context, homes)
 */
export const separationCost = (model: Services, homes: readonly number[]): number =>
  homes.reduce((cost, _, service) => cost + addedCost(model, homes, service), 0);

/** Asks the policy, and checks its answer. */
export function homesOf(policy: ChosenPolicy<PlacementContext, Placement>, model: Model): number[] {
  const { sites, links, services, correlation } = structuredClone(model);
  const coreSites = coreSitesOf(model);
  const guard = new PolicyGuard('placement', policy.name);
  const context = { params: {}, sites, links, services, correlation, coreSites: [...coreSites] };
  const answer = guard.call('create', () => policy.create(context));
  if (answer?.homes?.length !== model.services.length) {
    guard.fail(
      `returned ${describeValue(answer)} from create, which must return { homes } with a site for each of the ${model.services.length} services`,
    );
  }
  const homes = Array.from(answer.homes);
  const wrong = homes.findIndex((home) => !coreSites.includes(home));
  if (wrong < 0) return homes;
  return guard.fail(
    `gave ${model.services[wrong].name} the home ${describeValue(homes[wrong])}, but it must be one of coreSites: ${coreSites.join(', ')}`,
  );
}
