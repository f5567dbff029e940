import { policyKind, type Stream } from '../../../kernel/index.ts';
import type { ClusterView, Scheduler } from '../scheduler.ts';

/** The parameters that a policy may see. The rest would give away the workload or the random draws. */
export interface PolicyParams {
  readonly localityWait: number;
  readonly deadlineMargin: number;
  readonly lwrBandwidth: number;
  readonly lwrHistory: number;
}

/** What a policy's `create` is given, once in each replication. */
export interface PolicyContext {
  readonly view: ClusterView;
  /** The policy's own stream: drawing from it changes neither the jobs nor their noise and failures. */
  readonly random: Stream;
  readonly params: PolicyParams;
}

/**
 * The kind of policy that places tasks on the cluster engine.
 *
 * @example const mine = mapreducePolicy.define({ name: 'mine', create: ({ view }) => fifoScheduler(view) });
 */
export const mapreducePolicy = policyKind<PolicyContext, Scheduler>('mapreduce policy');
