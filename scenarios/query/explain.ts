import { sum } from '../kernel/index.ts';
import { taskSeconds } from './physical/demands.ts';
import type { PlannedStage, Purpose } from './physical/stage.ts';
import { estimatedPlanOf, type Planned } from './planning.ts';
import { RULES } from './rules.ts';
import { formatCount, formatNumber } from './wording.ts';

const WRITES: Record<Purpose, string> = {
  shuffle: 'shuffle',
  broadcast: 'broadcast',
  'hand-over': 'hand over',
  intermediate: 'store',
  result: 'write the result:',
};

function describe(stage: PlannedStage, numberOf: (stage: PlannedStage) => number): string[] {
  const { job, tasks, parents, inputs, operators, output, outputMb } = stage;
  const after = parents.map(numberOf).sort((a, b) => a - b);
  const steps = [
    ...(inputs.some(({ kind }) => kind === 'tree') ? ['combine in a tree, where that halves the rows'] : []),
    ...operators,
    `${WRITES[output.purpose]} ${formatCount(output.rows, 'row')}, ${formatNumber(outputMb)} MB`,
  ];
  return [
    `Stage ${numberOf(stage)}: job ${job}, ${formatCount(tasks, 'task')}${after.length > 0 ? `, after ${after.join(' and ')}` : ''}`,
    ...steps.map((step) => `  ${step}`),
  ];
}

/** The plan as it runs if every estimate is right. */
export function explain(name: string, planned: Planned): string {
  const { stages, fired, broadcastFallbacks } = estimatedPlanOf(planned);
  const rules = RULES.filter((rule) => fired.has(rule) || planned.fired.includes(rule));
  const tasks = sum(stages.map((stage) => stage.tasks));
  return [
    `Plan by ${name}, at the estimated sizes: ${formatCount(stages[stages.length - 1].job, 'job')}, ` +
      `${formatCount(stages.length, 'stage')}, ${formatCount(tasks, 'task')}, ${formatNumber(taskSeconds(stages, planned.setting))} task seconds`,
    `Rules that fired: ${rules.join(', ') || 'none'}`,
    ...(broadcastFallbacks > 0
      ? [`Too large for memory, and shuffled instead: ${formatCount(broadcastFallbacks, 'broadcast')}`]
      : []),
    '',
    ...stages.flatMap((stage) => describe(stage, (other) => stages.indexOf(other) + 1)),
  ].join('\n');
}
