import { policyKind, type Stream } from '../../../kernel/index.ts';
import type { ClusterView, Scheduler } from '../scheduler.ts';

/** The parameters that a policy may see. The rest would give away the workload or the luck. */
export interface PolicyParams {
  readonly localityWait: number;
  readonly deadlineMargin: number;
  readonly lwrBandwidth: number;
  readonly lwrHistory: number;
}

export interface PolicyContext {
  readonly view: ClusterView;
  /** The policy's own stream: drawing from it changes neither the jobs nor their luck. */
  readonly random: Stream;
  readonly params: PolicyParams;
}

export const mapreducePolicy = policyKind<PolicyContext, Scheduler>('mapreduce policy');
