import { policyKind } from '../../../kernel/index.ts';
import type { FaultToleranceParameters } from '../parameters.ts';
import { TOLERANCE, toSeconds } from '../time.ts';

/** The parameters that a rule may see. */
export const RULE_PARAMETERS = ['mtbf', 'checkpointCost', 'restartCost', 'interval', 'intervalRule'] as const;

/** The parameters that a rule may see. Times are in seconds. */
export type RuleParams = Readonly<Pick<FaultToleranceParameters, (typeof RULE_PARAMETERS)[number]>>;

/** What a rule's `create` is given. */
export interface RuleContext {
  readonly params: RuleParams;
}

/** Checkpoints after `interval`, 2 × `interval`, ..., `count` × `interval` seconds of work. */
export interface Marks {
  readonly interval: number;
  readonly count: number;
}

/** What a rule's `create` returns. A mark is a point in a task's work at which it writes a checkpoint. */
export interface CheckpointPolicy {
  /** Decides on the marks of a task from its work in seconds. */
  marks(work: number): Marks;
  /** Every task runs as a mirrored pair, whose copies share the marks between them. */
  readonly mirrored?: boolean;
}

/** The policies of `workflow` are of this kind too, so that one rule serves both scenarios. */
export const CHECKPOINT_POLICY = 'checkpoint policy';

/**
 * The kind of a checkpoint rule, for a scenario's `policy` parameter.
 *
 * @example params: z.object({ policy: checkpointPolicy.parameter(oneCopyPolicies, 'daly') }),
 */
export const checkpointPolicy = policyKind<RuleContext, CheckpointPolicy>(CHECKPOINT_POLICY);

/**
 * A mark at every multiple of `interval` short of the task's end, where there is nothing left to protect. Infinity asks
 * for no checkpoints.
 *
 * @example every(3600)(10_000) // { interval: 3600, count: 2 }
 */
export function every(interval: number): (work: number) => Marks {
  return (work) => ({ interval, count: Math.max(0, Math.ceil((work - toSeconds(TOLERANCE)) / interval) - 1) });
}
