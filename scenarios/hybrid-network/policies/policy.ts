import { policyKind, type Stream } from '../../kernel/index.ts';
import type { Network } from '../network.ts';

/** A flow that has arrived and is not complete. */
export interface ActiveFlow {
  /** Flows are numbered from 0, in order of arrival. So are jobs. */
  readonly id: number;
  readonly job: number;
  readonly src: number;
  readonly dst: number;
  readonly width: number;
  readonly mbLeft: number;
  /** What it has sent since the tick before this one. */
  readonly mbSinceTick: number;
}

/** What a policy sees at a tick. It is valid only during the call. */
export interface Tick {
  readonly index: number;
  /** `index` × `intervalSec`. */
  readonly now: number;
  /** The rack at the other end of this one's circuit, or NO_RACK. */
  partnerOf(rack: number): number;
  eachFlow(visit: (flow: ActiveFlow) => void): void;
}

/** Pairs of racks, with no rack named twice. */
export type Matching = readonly (readonly [number, number])[];

/** What a policy's `create` returns. */
export interface CircuitPolicy {
  /** All circuits that are to stand after this tick. Not called while the switch is down. `null` uses no circuits. */
  readonly match: ((tick: Tick) => Matching) | null;
  /**
   * How many circuits the policy sets up at a tick with no active flow that follows another such tick. Stating it lets
   * the engine leave out the middle of an idle stretch, so later answers must not depend on having been asked there.
   */
  readonly idleSetups?: number;
  /** Lifts the limit of the packet links. */
  readonly fullBisection?: boolean;
}

/** What a policy's `create` is given, once in each replication. */
export interface PolicyContext {
  readonly network: Network;
  /** The policy's own stream. Drawing from it changes neither the flows nor the failures. */
  readonly random: Stream;
  readonly params: {
    readonly intervalSec: number;
    readonly reconfigMs: number;
    readonly socketBufferMb: number;
    readonly elephantMbps: number;
  };
}

export const circuitPolicy = policyKind<PolicyContext, CircuitPolicy>('circuit policy');
