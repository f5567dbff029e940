import { LIMITS } from '../limits.ts';
import { networkOf } from '../network.ts';
import { addFlow, noTraffic } from '../traffic.ts';
import { checkPairs, drawPairs, firstNumbers, sizes } from './draws.ts';
import { busyFor, plainRackRate, type Workload } from './workload.ts';

export const vmMigration: Workload = {
  chance: ({ sizeCv }) => (sizeCv > 0 ? 'sizes' : 'rack numbers'),

  check(context) {
    checkPairs(context, 'migrations');
    const { migrations, hostsPerRack } = context.params;
    if (migrations * hostsPerRack <= LIMITS.flows) return;
    context.refuse(
      `${migrations} migrations of ${hostsPerRack} hosts are more than ${LIMITS.flows} flows, the limit; lower either`,
      'migrations',
      'hostsPerRack',
    );
  },

  outline({ params }) {
    const { migrations: jobs, hostsPerRack, vmMb } = params;
    const flows = jobs * hostsPerRack;
    const network = networkOf(params);
    const longestSec = (hostsPerRack * vmMb) / plainRackRate(network);
    const activity = busyFor(vmMb / network.hostRate);
    return { jobs, flows, mb: flows * vmMb, lastArrivalSec: 0, longestSec, serialSec: jobs * longestSec, activity };
  },

  traffic({ racks, hostsPerRack, migrations, vmMb, sizeCv }, stream) {
    const size = sizes(vmMb, sizeCv, stream('sizes'));
    const order = firstNumbers(racks);
    drawPairs(order, migrations, stream('racks'));
    const traffic = noTraffic();
    for (let job = 0; job < migrations; job++) {
      const [src, dst] = order.subarray(2 * job);
      for (let host = 0; host < hostsPerRack; host++)
        addFlow(traffic, { job, arrivalSec: 0, src, dst, mb: size(), width: 1 });
    }
    return traffic;
  },
};
