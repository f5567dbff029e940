import { policyKind, type Stream } from '../kernel/index.ts';
import type { TieBreak } from './structures/arg-min.ts';

export { LEVELS, LOCAL, NONE, RACK, REMOTE } from './constants.ts';

/** How near a task's data is to a server: on it, elsewhere in its rack, or only in other racks. */
export type Level = 0 | 1 | 2;

/**
 * All that a policy may know. Servers and racks are numbered from 0, and rack k holds the `rackSize` servers from
 * k × `rackSize` on. A task is a small whole number, which passes to a later task once this one has started.
 */
export interface ClusterView {
  readonly servers: number;
  readonly racks: number;
  readonly rackSize: number;
  /** The number of servers that hold each task's data. */
  readonly replicas: number;
  readonly now: number;
  rackOf(server: number): number;
  isIdle(server: number): boolean;
  /** The speed that the scheduler is told to expect, which may be wrong. */
  believedRate(server: number, level: Level): number;
  /** How long the server's latest finished task ran, or 0 before the first. */
  lastRunningTime(server: number): number;
  /** The servers that hold a waiting task's data, in random order, for `index` from 0 to `replicas` - 1. */
  replica(task: number, index: number): number;
  level(task: number, server: number): Level;
  arrivalTime(task: number): number;
}

/**
 * A scheduler for one replication. It keeps track of the tasks that it lets wait; the engine checks each answer and
 * carries it out.
 */
export interface Policy {
  /** A task has arrived. Returns the idle server that starts it, or NONE. */
  arrived(task: number): number;
  /** A server has finished a task of this level, and is idle. Returns the waiting task that it starts, or NONE. */
  finished(server: number, level: Level): number;
  /** Ages, in ascending order, at which a task that still waits is brought to `timerFired`. */
  readonly timers?: readonly number[];
  /** A waiting task has reached the age `timers[timer]`. Returns the idle server that starts it, or NONE. */
  timerFired?(task: number, timer: number): number;
}

/** The parameters that a policy may see. The rest would give away the true rates or the workload. */
export interface PolicyParams {
  readonly tieBreak: TieBreak;
  readonly countRunning: boolean;
  readonly rackProbes: number;
  readonly clusterProbes: number;
  readonly exploration: number;
  readonly rackDelay: number;
  readonly remoteDelay: number;
}

/** What a policy's `create` is given, once in each replication. */
export interface PolicyContext {
  readonly cluster: ClusterView;
  /** The policy's own stream: drawing from it does not change the tasks. */
  readonly random: Stream;
  readonly params: PolicyParams;
}

export const localityPolicy = policyKind<PolicyContext, Policy>('locality policy');
