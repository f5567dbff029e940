/** `croupier/workflow`: what a user needs to write a scheduler or a policy for this scenario, or to wrap one of ours. */
import { workflowPolicy } from './policies/policy.ts';
import { workflowScheduler } from './schedulers/scheduler.ts';

export const definePolicy = workflowPolicy.define;
export const defineScheduler = workflowScheduler.define;

export { dalyInterval, every, type Marks } from '../engines/checkpointing/index.ts';
export type { TaskGraph } from './graph.ts';
export type { Plan } from './plan.ts';
export { fausit } from './policies/fausit.ts';
export { placeMirrors } from './policies/place-mirrors.ts';
export { NO_PROCESSOR, type PolicyContext, type SecondCopies, type WorkflowPolicy } from './policies/policy.ts';
export { primaryBackup } from './policies/primary-backup.ts';
export { heft, upwardRanks } from './schedulers/heft.ts';
export { msmd } from './schedulers/msmd.ts';
export { Readiness } from './schedulers/readiness.ts';
export { emptyPlacement, type Placement, type Scheduler, type SchedulerContext } from './schedulers/scheduler.ts';
