import { rounded } from '../kernel/index.ts';
import { networkOf } from './network.ts';
import type { Params } from './parameters.ts';
import { loadCeiling } from './stability.ts';
import { hotLinkLoad } from './workloads/hot-pairs.ts';
import type { Outline } from './workloads/workload.ts';

function aboutWorkload(params: Params): string[] {
  const { workload, traceFile, traceJobs, racks } = params;
  if (workload === 'hot-pairs') {
    return [
      `Without circuits, a hot rack's packet link has a load of ${rounded(hotLinkLoad(params))}.`,
      `This point is unstable from a load of ${rounded(loadCeiling(params))}, if not sooner.`,
    ];
  }
  if (workload !== 'coflow-trace' || traceFile?.format !== workload) return [];
  const { coflows, ports } = traceFile;
  const taken = Math.min(traceJobs || Infinity, coflows.length);
  return [
    `These are ${taken} of the ${coflows.length} coflows, with ${ports} ports on ${racks} racks, before any permutation.`,
  ];
}

export function explain(params: Params, { jobs, flows, mb, lastArrivalSec }: Outline): string {
  const { edgeRate, packetRate, circuitRate } = networkOf(params);
  return [
    `A rack has an edge of ${rounded(edgeRate)} MB/s, a packet link of ${rounded(packetRate)} MB/s and a circuit port of ${rounded(circuitRate)} MB/s.`,
    `Jobs: ${jobs}. Flows: ${flows}, of about ${Math.round(mb)} MB in all. The last arrives at about ${rounded(lastArrivalSec)} s.`,
    ...aboutWorkload(params),
  ].join('\n');
}
