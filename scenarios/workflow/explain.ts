import { formatTime, type Segments, toSeconds } from '../engines/checkpointing/index.ts';
import { counted } from '../kernel/index.ts';
import type { WorkflowParameters } from './parameters.ts';
import { NO_PROCESSOR } from './policies/policy.ts';
import type { ProtectedPlan } from './protection.ts';

const cell = (microseconds: number): string => toSeconds(microseconds).toFixed(3);

function describeSecondCopy({ plan, secondCopies }: ProtectedPlan, task: number): string {
  const processor = secondCopies.processor[task];
  if (processor === NO_PROCESSOR) return '';
  if (secondCopies.kind === 'mirror') return `mirror on ${processor}`;
  const lag = secondCopies.lag[task];
  if (lag === plan.work[task]) return `passive backup on ${processor}`;
  return `active backup on ${processor} at ${cell(plan.start[task] + lag)}`;
}

/** The first and the last column hold text, and those between them numbers. */
function align(rows: readonly (readonly string[])[]): string[] {
  const widths = rows[0].map((_, column) => rows.reduce((width, row) => Math.max(width, row[column].length), 0));
  const pad = (text: string, column: number): string =>
    column === 0 || column === widths.length - 1 ? text.padEnd(widths[column]) : text.padStart(widths[column]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd());
}

/** A summary of the plan, then a row for each task in dispatch order. */
export function explain(
  params: WorkflowParameters,
  protectedPlan: ProtectedPlan,
  segments: readonly Segments[],
): string {
  const { plan, keyTasks, processorsUsed } = protectedPlan;
  const { graph, slack } = plan;
  const checkpoints = segments.reduce((sum, { marks }) => sum + marks, 0);
  const rows = Array.from(plan.dispatchOrder, (task) => [
    graph.ids[task],
    String(plan.processor[task]),
    cell(plan.start[task]),
    cell(plan.finish[task]),
    cell(slack.direct[task]),
    cell(slack.total[task]),
    String(segments[task].marks),
    segments[task].marks === 0 ? '' : cell(segments[task].interval),
    describeSecondCopy(protectedPlan, task),
  ]);
  return [
    `Workflow: ${counted(graph.size, 'task')}, ${counted(graph.parents.task.length, 'edge')}, ` +
      `${formatTime(plan.totalWork)} of work, critical path ${formatTime(graph.criticalPath)}`,
    `Plan by ${params.scheduler.name}: ${counted(plan.processors, 'processor')}, ends at ${formatTime(plan.idealMakespan)}, ` +
      `deadline ${formatTime(plan.deadline)}`,
    `Policy ${params.policy.name}: ${counted(checkpoints, 'checkpoint')}, ${counted(keyTasks, 'key task')}, ` +
      `${counted(processorsUsed, 'processor')} in all`,
    '',
    ...align([
      ['task', 'processor', 'start', 'finish', 'direct slack', 'total slack', 'checkpoints', 'interval', 'second copy'],
      ...rows,
    ]),
  ].join('\n');
}
