import { type ChosenPolicy, describeValue, type PolicyGuard } from '../../kernel/index.ts';
import { type CheckpointPolicy, every } from './policies/policy.ts';
import { toMicroseconds } from './time.ts';

/**
 * A task cut up by its checkpoints. Mark j lies at work j × `interval`, for j from 1 to `marks`, and the last
 * segment ends without a checkpoint. Times are in microseconds.
 */
export interface Segments {
  readonly work: number;
  readonly interval: number;
  readonly marks: number;
  /** The policy has an interval, but the task is too short to reach the first mark. */
  readonly tooShort: boolean;
}

/**
 * Creates a policy that is shown the parameters in `visible` alone, and checks that it has what every rule needs.
 *
 * @example
 * const guard = new PolicyGuard('policy', params.policy.name);
 * const rule = createRule(params.policy, params, RULE_PARAMETERS, guard);
 */
export function createRule<Params, Name extends keyof Params, Policy extends CheckpointPolicy>(
  chosen: ChosenPolicy<{ readonly params: Pick<Params, Name> }, Policy>,
  all: Params,
  visible: readonly Name[],
  guard: PolicyGuard,
): Policy {
  const params = Object.fromEntries(visible.map((name) => [name, all[name]])) as Pick<Params, Name>;
  const policy = guard.ask('create', 'an object such as { marks: every(3600) }', () => chosen.create({ params }));
  if (typeof policy.marks !== 'function') {
    guard.fail('has no method marks(work), which must return { interval, count }');
  }
  // Both are optional, so a misspelling would give the results of another policy.
  const misspelt = Object.keys(policy).find((name) =>
    /^(mirror(s|ing)?|isMirrored|secondCop(y|ys)|second_copies)$/i.test(name),
  );
  if (misspelt !== undefined)
    guard.fail(`has ${misspelt}, which nothing reads. The members are marks, mirrored and secondCopies`);
  if (policy.mirrored !== undefined && typeof policy.mirrored !== 'boolean') {
    guard.fail(`has ${describeValue(policy.mirrored)} as mirrored, which must be true or false`);
  }
  return policy;
}

/**
 * A task of `work` microseconds that takes no checkpoints.
 *
 * @example uncut(toMicroseconds(60)).marks // 0
 */
export function uncut(work: number): Segments {
  return { work, interval: work, marks: 0, tooShort: false };
}

/**
 * Asks for the marks of a task and checks them. The task lasts `seconds`. Give `work` if you hold that length in
 * microseconds already, so that it is not rounded twice.
 *
 * @example const { work, interval, marks } = cutIntoSegments(86_400, rule, guard);
 */
export function cutIntoSegments(
  seconds: number,
  policy: CheckpointPolicy,
  guard: PolicyGuard,
  work = toMicroseconds(seconds),
): Segments {
  const { interval, count } = guard.ask('marks', '{ interval, count }', () => policy.marks(seconds));
  if (typeof interval !== 'number' || !(interval > 0)) {
    guard.fail(
      `gave a task of ${seconds} s the interval ${describeValue(interval)}, which must be a number of seconds above 0`,
    );
  }
  if (!Number.isInteger(count) || count < 0) {
    guard.fail(
      `gave a task of ${seconds} s the count ${describeValue(count)}, which must be a whole number, 0 or more`,
    );
  }
  if (count === 0) return { work, interval: work, marks: 0, tooShort: interval < Infinity };
  // The product alone may round up to the end of a very long task.
  if (count * interval >= seconds && count > every(interval)(seconds).count) {
    guard.fail(
      `gave a task of ${seconds} s ${count} marks ${interval} s apart, but every mark must lie before the task's ` +
        `end: at most ${every(interval)(seconds).count} fit`,
    );
  }
  return { work, interval: toMicroseconds(interval), marks: count, tooShort: false };
}
