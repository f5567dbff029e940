import { PolicyError } from '../../kernel/index.ts';
import { addedCost, placementPolicy } from './placement.ts';

export const MAX_CO_LOCATED = 12;
/** Costs that differ by less are tied: they are sums of the same terms in another order. */
const TIE = 1e-12;

/**
 * The balanced assignment of least separation cost, and the lexicographically first of those. The cost does not tell
 * sites apart, so that one opens the sites in order, and the search visits no other.
 *
 * @example const inner = coLocate.create(context); // in the create of a policy that builds on it
 */
export const coLocate = placementPolicy.define({
  name: 'co-locate',
  create(context) {
    const { services, coreSites } = context;
    if (services.length > MAX_CO_LOCATED) {
      throw new PolicyError(
        `it searches every assignment, so it takes at most ${MAX_CO_LOCATED} services, not ${services.length}. Merge some, or write a placement of your own`,
      );
    }
    const room = coreSites.map(() => Math.ceil(services.length / coreSites.length));
    const homes: number[] = [];
    let best = { cost: Infinity, homes };
    function place(service: number, opened: number, cost: number): void {
      if (cost >= best.cost - TIE) return;
      if (service === services.length) {
        best = { cost, homes: [...homes] };
        return;
      }
      for (let core = 0; core <= opened && core < coreSites.length; core++) {
        if (room[core] === 0) continue;
        homes[service] = coreSites[core];
        room[core]--;
        place(service + 1, Math.max(opened, core + 1), cost + addedCost(context, homes, service));
        room[core]++;
      }
    }
    place(0, 0, 0);
    return { homes: best.homes };
  },
});
