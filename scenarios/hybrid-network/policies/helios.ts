import { FairShares, PACKET } from '../fair-shares.ts';
import { withFullBisection } from '../network.ts';
import { Demand } from './demand.ts';
import { type ActiveFlow, circuitPolicy } from './policy.ts';

const MEGABITS_PER_MB = 8;

/**
 * After Farrington et al. (2010): the switch sees only counters, so it estimates what the large flows would take.
 *
 * @example const inner = helios.create(context); // in the create of a policy that builds on it
 */
export const helios = circuitPolicy.define({
  name: 'helios',
  description: 'joins the racks whose large flows would send fastest if only the hosts limited them',
  create({ network, params: { intervalSec, elephantMbps } }) {
    const demand = new Demand(network.racks);
    const hostsAlone = withFullBisection(network);
    let shares = new FairShares(hostsAlone, 0);
    return {
      idleSetups: 0,
      match(tick) {
        const elephants: ActiveFlow[] = [];
        tick.eachFlow((flow) => {
          if ((MEGABITS_PER_MB * flow.mbSinceTick) / intervalSec >= elephantMbps) elephants.push(flow);
        });
        if (elephants.length > shares.rate.length) shares = new FairShares(hostsAlone, 2 * elephants.length);
        for (const [at, { src, dst, width }] of elephants.entries()) shares.join(at, src, dst, width, PACKET, 1);
        shares.solve();
        for (const [at, { src, dst }] of elephants.entries()) {
          demand.add(src, dst, MEGABITS_PER_MB * shares.rate[at]);
          shares.leave(at);
        }
        return demand.match(tick);
      },
    };
  },
});
