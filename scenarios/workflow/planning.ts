import { cutIntoSegments, type Segments } from '../checkpoint/segments.ts';
import { toSeconds } from '../checkpoint/time.ts';
import type { PrepareContext } from '../kernel/index.ts';
import { epigenomics } from './generators/epigenomics.ts';
import { heftExample } from './generators/heft-example.ts';
import { TaskGraph } from './graph.ts';
import type { WorkflowParameters } from './parameters.ts';
import { makePlan, type Plan } from './plan.ts';
import { policies } from './policies/index.ts';
import { type ProtectedPlan, protect } from './protection.ts';
import { schedulers } from './schedulers/index.ts';

// Each stage is built once for all points that agree on the parameters listed for it.
const GRAPH = ['workflow', 'generator', 'tasks', 'graphSeed', 'bandwidth'] as const;
const PLAN = [...GRAPH, 'scheduler', 'processors', 'deadlineFactor', 'deadlineReserve'] as const;
const PROTECTION = [...PLAN, 'policy', 'alpha', 'mirrorPadding'] as const;

type Context = PrepareContext<WorkflowParameters>;

export function graphOf({ shared }: Context): TaskGraph {
  return shared('graph', GRAPH, ({ workflow, generator, tasks, graphSeed, bandwidth }) => {
    if (workflow !== undefined) return new TaskGraph(workflow, bandwidth);
    return generator === 'heft-example' ? heftExample() : new TaskGraph(epigenomics(tasks, graphSeed), bandwidth);
  });
}

function planOf(context: Context): Plan {
  return context.shared('plan', PLAN, (params) => makePlan(graphOf(context), schedulers[params.scheduler], params));
}

export function protectedPlanOf(context: Context): ProtectedPlan {
  return context.shared('protection', PROTECTION, (params) =>
    protect(planOf(context), policies[params.policy], params),
  );
}

export function segmentsOf(plan: Plan, params: WorkflowParameters): Segments[] {
  const marksFor = policies[params.policy].rule(params);
  return Array.from(plan.work, (work) => cutIntoSegments(work, marksFor(toSeconds(work))));
}
