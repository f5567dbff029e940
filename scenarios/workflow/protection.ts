import { describeValue, type PolicyGuard } from '../kernel/index.ts';
import { columnOf, countProcessors } from './columns.ts';
import { copyOfPlan, type Plan } from './plan.ts';
import { placeMirrors } from './policies/place-mirrors.ts';
import { NO_PROCESSOR, type SecondCopies, type WorkflowPolicy } from './policies/policy.ts';

type CheckedCopies =
  | { readonly kind: 'mirror'; readonly processor: Int32Array }
  | { readonly kind: 'backup'; readonly processor: Int32Array; readonly lag: Float64Array };

/** A plan with the second copies that a policy gave it. */
export interface ProtectedPlan {
  readonly plan: Plan;
  readonly secondCopies: CheckedCopies;
  /** How many tasks have a mirror. */
  readonly keyTasks: number;
  /** How many processors have any booking. */
  readonly processorsUsed: number;
}

function askForCopies(plan: Plan, policy: WorkflowPolicy, mirrorPadding: number, guard: PolicyGuard): SecondCopies {
  const { secondCopies, mirrored } = policy;
  if (secondCopies === undefined) {
    if (mirrored) return placeMirrors(plan, () => true, mirrorPadding);
    return { kind: 'mirror', processor: new Int32Array(plan.graph.size).fill(NO_PROCESSOR) };
  }
  if (typeof secondCopies !== 'function') {
    guard.fail(`has ${describeValue(secondCopies)} as secondCopies, which must be a method that takes the plan`);
  }
  if (mirrored) guard.fail('has both secondCopies and mirrored: true, which mirrors every task. Keep one of them');
  const copy = copyOfPlan(plan);
  return guard.ask('secondCopies', '{ kind, processor }', () => secondCopies.call(policy, copy));
}

/** Bookings may overlap: execution grants a contested processor in dispatch order. */
function checkCopies(plan: Plan, answer: SecondCopies, guard: PolicyGuard): CheckedCopies {
  const { size, ids } = plan.graph;
  const { kind } = answer;
  if (kind !== 'mirror' && kind !== 'backup') {
    guard.fail(`gave second copies of the kind ${describeValue(kind)}, which must be 'mirror' or 'backup'`);
  }
  const given = columnOf(answer.processor, 'processor', size, guard);
  const highest = plan.processors + size - 1;
  for (let task = 0; task < size; task++) {
    if (!Number.isInteger(given[task]) || given[task] < NO_PROCESSOR || given[task] > highest) {
      guard.fail(
        `put the ${kind} of task ${ids[task]} on processor ${describeValue(given[task])}, which must be NO_PROCESSOR or a ` +
          `whole number from 0 to ${highest}`,
      );
    }
    if (given[task] === plan.processor[task]) {
      guard.fail(
        `put the ${kind} of task ${ids[task]} on processor ${given[task]}, which runs the original. Choose another, ` +
          'or NO_PROCESSOR',
      );
    }
  }
  const processor = new Int32Array(given);
  if (answer.kind === 'mirror') return { kind: 'mirror', processor };

  const lags = columnOf(answer.lag, 'lag', size, guard);
  const lag = plan.work.map((work, task) => {
    if (processor[task] === NO_PROCESSOR) return work;
    if (typeof lags[task] === 'number' && lags[task] >= 0 && lags[task] <= work) return lags[task];
    return guard.fail(
      `gave the backup of task ${ids[task]} the lag ${describeValue(lags[task])}, which must be from 0 to its work, ${work} µs`,
    );
  });
  return { kind: 'backup', processor, lag };
}

export function protect(plan: Plan, policy: WorkflowPolicy, mirrorPadding: number, guard: PolicyGuard): ProtectedPlan {
  const secondCopies = checkCopies(plan, askForCopies(plan, policy, mirrorPadding, guard), guard);
  const placed = secondCopies.processor.filter((processor) => processor !== NO_PROCESSOR);
  return {
    plan,
    secondCopies,
    keyTasks: secondCopies.kind === 'mirror' ? placed.length : 0,
    processorsUsed: countProcessors(placed, plan.processors, guard),
  };
}

export function hasSecondCopy({ secondCopies }: ProtectedPlan, task: number, kind: SecondCopies['kind']): boolean {
  return secondCopies.kind === kind && secondCopies.processor[task] !== NO_PROCESSOR;
}
