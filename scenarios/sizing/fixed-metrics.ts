import type { Parameters } from './parameters.ts';
import type { WhatIf } from './what-if.ts';

function leavesNothingToChance(params: Parameters, { profile, stages, platform }: WhatIf): boolean {
  const { runCv, taskCv, stragglerProbability, slowNodeFraction, nodeMtbf, nodes } = params;
  if (runCv > 0 || stragglerProbability > 0 || slowNodeFraction > 0 || nodeMtbf > 0) return false;
  return stages.every(({ noise, demands }, index) => {
    const { taskSeconds } = profile.stages[index];
    const steady = noise === undefined ? taskCv === 0 : taskSeconds.every((seconds) => seconds === taskSeconds[0]);
    // Blocks lie on random nodes, unless every node has a copy.
    return steady && (demands.blockMb === 0 || platform.cluster.copies === nodes);
  });
}

/** The metrics that no chance can move. A cost in whole hours is not among them, since a rare run takes one more. */
export function fixedMetrics(params: Parameters, whatIf: WhatIf): ('runTime' | 'cost' | 'nodeHours' | 'onTime')[] {
  if (leavesNothingToChance(params, whatIf)) return ['runTime', 'cost', 'nodeHours', 'onTime'];
  return whatIf.type.pricePerHour === 0 ? ['cost'] : [];
}
