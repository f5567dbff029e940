/** What a policy can do wrong, in words that follow its name. Users' policies are not type-checked. */

import { describeValue } from '../kernel/index.ts';
import type { Policy } from './policy.ts';

/** Says what is wrong with the object that `create` returned, if anything. */
export function faultOfShape(policy: Policy): string | undefined {
  if (typeof policy !== 'object' || policy === null || policy instanceof Promise) {
    return `returned ${describeValue(policy)} from create, which must return an object with the methods arrived and finished`;
  }
  if (typeof policy.arrived !== 'function') return 'has no method arrived(task), which must return a server or NONE';
  if (typeof policy.finished !== 'function') return 'has no method finished(server), which must return a task or NONE';
  const { timers, timerFired } = policy;
  if (timers === undefined)
    return timerFired && 'has timerFired but no timers, the array of ages at which it is called';
  if (!Array.isArray(timers) && !ArrayBuffer.isView(timers)) {
    return `has ${describeValue(timers)} as its timers, which must be an array of ages`;
  }
  const ages: unknown[] = Array.from(timers);
  if (ages.length > 0 && typeof timerFired !== 'function') {
    return 'has timers but no timerFired(task, timer), which must return a server or NONE';
  }
  if (ages.every((age, timer) => typeof age === 'number' && age >= (timer === 0 ? 0 : timers[timer - 1]))) return;
  return `has the timers ${ages.map(describeValue).join(', ')}, which must be ages of 0 or more in ascending order`;
}
