import type { Cluster } from '../engines/cluster/index.ts';
import { significant } from '../kernel/index.ts';
import { instantPasses } from './apriori/passes.ts';
import { latticeOf } from './apriori/profile.ts';
import { strategies } from './apriori/strategies/index.ts';
import type { MapReduceParameters } from './parameters.ts';
import { sizeOf } from './workloads/size.ts';
import { traceOf } from './workloads/trace-file.ts';

function explainCluster({ groups, machines, slots }: Cluster): string[] {
  return [
    `${machines.length} nodes with ${slots} slots:`,
    ...groups.map(({ count, machine: { type, cores, speed, cpuWatts, slots: each } }) => {
      const power = type.watts
        ? `${type.watts[0]} W idle, ${significant(cpuWatts[cores] / cores / speed)} J/Gc above that`
        : 'no power data';
      return `  ${count} × ${type.name}: ${each} slots at ${significant(speed)} Gc/s, ${power}`;
    }),
  ];
}

function explainWorkload(params: MapReduceParameters, cluster: Cluster): string[] {
  const profile = traceOf(params).apriori;
  if (profile !== undefined) {
    const strategy = strategies[params.passStrategy];
    return [
      `${profile.items} items, ${profile.splits.length} maps a job. Frequent sets by size: ${profile.frequent.join(', ') || 'none'}.`,
      `Jobs${strategy.largestAlpha === undefined ? '' : ', if all are equally fast (their times decide)'}:`,
      ...instantPasses(latticeOf(profile), strategy).map(
        ({ first, last, candidates, ops }) => `  levels ${first} to ${last}: ${candidates} candidates, ${ops} ops`,
      ),
    ];
  }
  const { jobs, tasks, lastArrival, cpu = 0 } = sizeOf(params);
  const about = params.workload === 'synthetic' ? 'about ' : '';
  const capacity = cluster.groups.reduce((sum, { machine, count }) => sum + count * machine.slots * machine.speed, 0);
  return [
    `${jobs} jobs with ${about}${tasks} tasks arrive over ${about}${Math.round(lastArrival)} s.`,
    `Their CPU work alone would fill the cluster for ${about}${Math.round(cpu / capacity)} s.`,
  ];
}

export const explain = (params: MapReduceParameters, cluster: Cluster): string =>
  [...explainCluster(cluster), ...explainWorkload(params, cluster)].join('\n');
