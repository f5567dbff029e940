/** Checks on what a policy answers. Users' policies are not type-checked, so an answer may be anything. */

/**
 * A short description of any value, for a message about a policy's answer.
 *
 * @example describeValue([1, 2]) // 'an array'
 */
export function describeValue(value: unknown): string {
  if (value instanceof Promise) return 'a promise (a policy cannot be async)';
  if (typeof value === 'string') return `'${value.slice(0, 40)}'`;
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'an array' : 'an object';
  return typeof value === 'bigint' ? `${value}n` : String(value);
}

/**
 * A policy cannot be used as it is. `refusePolicyErrors` turns this error into a refusal of the point. A built-in policy
 * throws one itself if it cannot handle the model, and its guard adds the name and the time.
 *
 * @example throw new PolicyError(`it takes at most 12 services, not ${services.length}`);
 */
export class PolicyError extends Error {
  /** The parameter that chose the policy. It is set once the message names the policy. */
  parameter: string | undefined;
}

/**
 * Puts a policy's name and the simulated time in every error that the policy causes. The engine tests each answer with
 * a plain `if` and calls the guard only when the test fails, so a valid answer costs nothing.
 *
 * @example
 * const guard = new PolicyGuard('policy', params.policy.name, () => events.now);
 * const policy = guard.ask('create', 'an object with a method choose', () => params.policy.create({ params }));
 * const server = guard.call('choose', () => policy.choose(queues));
 * if (!idle.has(server)) guard.fail(`chose server ${describeValue(server)}, which is not idle`);
 * // at time 12.5, policy mine chose server 7, which is not idle
 */
export class PolicyGuard {
  private readonly parameter: string;
  private readonly name: string;
  private readonly now: () => number | string;

  /**
   * `parameter` is the one that chose the policy, and `name` is the policy's. `now` gives the simulated time, or a
   * phrase such as 'in slot 3'. Leave it out for a policy that decides before the clock starts.
   */
  constructor(parameter: string, name: string, now = (): number | string => 'at time 0, while planning') {
    this.parameter = parameter;
    this.name = name;
    this.now = now;
  }

  /** Throws a `PolicyError`. `fault` follows the policy's name: 'chose server 7, which is busy'. */
  fail(fault: string): never {
    throw this.named(new PolicyError(), fault);
  }

  /**
   * Throws again what the policy threw, with its name and the time. The stack stays, and leads to the user's line. On a
   * hot path, call this from a `catch` around the policy's method, which saves the closure that `call` needs.
   */
  rethrow(thrown: unknown, method?: string): never {
    if (thrown instanceof PolicyError && thrown.parameter !== undefined) throw thrown;
    const error = thrown instanceof Error ? thrown : new Error(String(thrown));
    throw this.named(error, `failed${method === undefined ? '' : ` in ${method}`}: ${error.message}`);
  }

  /** Returns what `work` returns. It should call the policy's `method` and do nothing else. */
  call<Answer>(method: string, work: () => Answer): Answer {
    try {
      return work();
    } catch (thrown) {
      this.rethrow(thrown, method);
    }
  }

  /** As `call`, for a method that must return an object. `wanted` describes it: '{ interval, count }'. */
  ask<Answer>(method: string, wanted: string, work: () => Answer): Answer {
    const answer = this.call(method, work);
    // The promise is refused below. Left alone, its rejection would end the process before that is reported.
    if (answer instanceof Promise) answer.catch(() => {});
    if (typeof answer !== 'object' || answer === null || answer instanceof Promise || Array.isArray(answer)) {
      this.fail(`returned ${describeValue(answer)} from ${method}, which must return ${wanted}`);
    }
    return answer;
  }

  private named(error: Error, fault: string): Error {
    const now = this.now();
    error.message = `${typeof now === 'string' ? now : `at time ${now}`}, ${this.parameter} ${this.name} ${fault}`;
    if (error instanceof PolicyError) error.parameter = this.parameter;
    return error;
  }
}

/**
 * For a scenario's `check`. Returns what `work` returns, and turns a `PolicyError` into a refusal that points at the
 * line of the study which chose the policy.
 *
 * @example check: ({ params, refuse }) => void refusePolicyErrors(refuse, () => makePlan(params)),
 */
export function refusePolicyErrors<Name extends string, Result>(
  refuse: (message: string, parameter: Name) => never,
  work: () => Result,
): Result {
  try {
    return work();
  } catch (error) {
    if (error instanceof PolicyError && error.parameter !== undefined) refuse(error.message, error.parameter as Name);
    throw error;
  }
}
