import { LIMITS } from '../limits.ts';
import { networkOf } from '../network.ts';
import { addFlow, noTraffic } from '../traffic.ts';
import { sizes } from './draws.ts';
import { busyFor, plainRackRate, type Workload } from './workload.ts';

export const shuffle: Workload = {
  chance: ({ sizeCv }) => (sizeCv > 0 ? 'sizes' : 'nothing'),

  check({ params: { racks }, refuse }) {
    if (racks <= LIMITS.shuffleRacks) return;
    refuse(
      `a shuffle of ${racks} racks has ${racks * (racks - 1)} flows at once; set racks to ${LIMITS.shuffleRacks} or less`,
      'racks',
      'workload',
    );
  },

  outline({ params }) {
    const { racks, shuffleMb } = params;
    const flows = racks * (racks - 1);
    const network = networkOf(params);
    const seconds = ((racks - 1) * shuffleMb) / plainRackRate(network);
    // A rack meets one other in each tick, and must reach the rest over its packet link.
    const inTurnSec = (racks - 2) / (1 / params.intervalSec + network.packetRate / shuffleMb);
    const activity = busyFor(Math.max(inTurnSec, ((racks - 1) * shuffleMb) / network.edgeRate));
    return {
      jobs: 1,
      flows,
      mb: flows * shuffleMb,
      lastArrivalSec: 0,
      longestSec: seconds,
      serialSec: seconds,
      activity,
    };
  },

  traffic({ racks, hostsPerRack: width, shuffleMb, sizeCv }, stream) {
    const size = sizes(shuffleMb, sizeCv, stream('sizes'));
    const traffic = noTraffic();
    for (let src = 0; src < racks; src++) {
      for (let dst = 0; dst < racks; dst++) {
        if (src !== dst) addFlow(traffic, { job: 0, arrivalSec: 0, src, dst, mb: size(), width });
      }
    }
    return traffic;
  },
};
