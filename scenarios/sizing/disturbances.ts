import { disturbancesOf, isDisturbed, timedJob } from '../engines/cluster/index.ts';
import { type CheckContext, sum } from '../kernel/index.ts';
import type { Parameters } from './parameters.ts';
import type { WhatIf } from './what-if.ts';

/** `onTime` is left out: the interval of a proportion holds however few events were seen. */
const MOVED = ['runTime', 'cost', 'nodeHours'];
/** A traced task is an outlier if it took this many times the mean of its stage. */
const OUTLIER = 3;

/** A design with fewer tasks than were traced seldom draws the time of the slowest. Gives the rarest such draw, or 0. */
function outliersDrawn({ profile, stages }: WhatIf): number {
  const counts = stages.flatMap(({ noise, demands }, index) => {
    const { taskSeconds } = profile.stages[index];
    const slowest = taskSeconds.reduce((most, seconds) => Math.max(most, seconds), 0);
    if (noise === undefined || slowest <= (OUTLIER * sum(taskSeconds)) / taskSeconds.length) return [];
    const count = (demands.tasks * taskSeconds.filter((seconds) => seconds > slowest / 2).length) / taskSeconds.length;
    return count < 1 ? [count] : [];
  });
  return counts.length === 0 ? 0 : Math.min(...counts);
}

export function declareDisturbances({ disturbance }: CheckContext<Parameters>, whatIf: WhatIf): void {
  disturbance('tasks as slow as the slowest traced', outliersDrawn(whatIf), MOVED);
  const { cluster, settings } = whatIf.platform;
  if (!isDisturbed(settings)) return;
  const stages = whatIf.stages.map(({ parents, demands }) => ({
    groups: [{ ...demands, count: demands.tasks }],
    parents,
  }));
  const jobs = [timedJob(stages, cluster, settings)];
  for (const [name, count] of disturbancesOf({ jobs }, cluster, settings)) disturbance(name, count, MOVED);
}
