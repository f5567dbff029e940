/** Checks what a policy answers. A user's code has no checked types, so every part of an answer is tested. */
import { describeValue, type PolicyGuard } from '../kernel/index.ts';
import { NO_RACK } from './network.ts';
import type { CircuitPolicy } from './policies/policy.ts';

/** As `describeValue`, but a list shows its first items, since it should be a pair of racks. */
function describeList(value: unknown): string {
  if (!Array.isArray(value)) return describeValue(value);
  return `[${value.slice(0, 4).map(describeValue).join(', ')}${value.length > 4 ? ', ...' : ''}]`;
}

/** Checks what `create` returned. */
export function checkedPolicy(policy: CircuitPolicy, guard: PolicyGuard): CircuitPolicy {
  if (typeof policy?.match !== 'function' && policy?.match !== null) {
    guard.fail(
      `returned ${describeList(policy)} with no method match from create. Return { match(tick) { ... } }, or { match: null } for no circuits`,
    );
  }
  const { idleSetups } = policy;
  if (idleSetups !== undefined && !(Number.isInteger(idleSetups) && idleSetups >= 0)) {
    guard.fail(`has ${describeList(idleSetups)} as idleSetups. Give a whole number of 0 or more, or leave it out`);
  }
  return policy;
}

/** Checks what `match` returned, and writes each rack's partner into `partner`. */
export function readMatching(answer: unknown, partner: Int32Array, guard: PolicyGuard): void {
  if (!Array.isArray(answer))
    guard.fail(`returned ${describeList(answer)} from match. Return a list of pairs, such as [[0, 1], [2, 3]]`);
  const isRack = (rack: number): boolean => Number.isInteger(rack) && rack >= 0 && rack < partner.length;
  partner.fill(NO_RACK);
  for (const pair of answer) {
    if (!Array.isArray(pair) || pair.length !== 2 || !isRack(pair[0]) || !isRack(pair[1])) {
      guard.fail(
        `chose the circuit ${describeList(pair)}, which is not a pair of racks from 0 to ${partner.length - 1}`,
      );
    }
    const [a, b] = pair;
    if (a === b) guard.fail(`chose the circuit ${describeList(pair)}, which joins a rack to itself`);
    if (partner[a] !== NO_RACK || partner[b] !== NO_RACK) {
      guard.fail(
        `put rack ${partner[a] === NO_RACK ? b : a} in two circuits, but it has one port. Name each rack once at most`,
      );
    }
    partner[a] = b;
    partner[b] = a;
  }
}
