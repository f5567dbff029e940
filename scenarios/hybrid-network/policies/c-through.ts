import { Demand } from './demand.ts';
import { circuitPolicy } from './policy.ts';

const KB_PER_MB = 1000;

/**
 * After Wang et al. (2010): hosts report what waits in their socket buffers.
 *
 * @example const inner = cThrough.create(context); // in the create of a policy that builds on it
 */
export const cThrough = circuitPolicy.define({
  name: 'c-through',
  description: 'joins the racks with the most bytes waiting in socket buffers',
  create({ network, params: { socketBufferMb } }) {
    const demand = new Demand(network.racks);
    return {
      idleSetups: 0,
      match(tick) {
        tick.eachFlow(({ src, dst, width, mbLeft }) =>
          demand.add(src, dst, KB_PER_MB * Math.min(mbLeft, width * socketBufferMb)),
        );
        return demand.match(tick);
      },
    };
  },
});
