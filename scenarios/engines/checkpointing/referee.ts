import { shown } from '../../common/wording.ts';

/** The parameter that chose a policy. */
type Role = 'policy' | 'scheduler';

class BrokenRule extends Error {
  readonly role: Role;

  constructor(message: string, role: Role) {
    super(message);
    this.role = role;
  }
}

/** Calls on a policy that decides before the clock starts, and names it in what goes wrong. */
export class Referee {
  private readonly role: Role;
  private readonly name: string;

  constructor(role: Role, name: string) {
    this.role = role;
    this.name = name;
  }

  /**
   * Calls one of the policy's methods, whose answer must be an object: `wanted` describes it. What the policy throws
   * keeps its stack, which leads to the user's line.
   */
  ask<Answer>(method: string, wanted: string, call: () => Answer): Answer {
    let answer: Answer;
    try {
      answer = call();
    } catch (thrown) {
      const error = thrown instanceof Error ? thrown : new Error(String(thrown));
      error.message = this.sentence(`failed in ${method}: ${error.message}`);
      throw error;
    }
    // The promise is refused below. Left alone, its rejection would end the process before that is reported.
    if (answer instanceof Promise) answer.catch(() => {});
    if (typeof answer !== 'object' || answer === null || answer instanceof Promise || Array.isArray(answer)) {
      this.fail(`returned ${shown(answer)} from ${method}, which must return ${wanted}`);
    }
    return answer;
  }

  fail(fault: string): never {
    throw new BrokenRule(this.sentence(fault), this.role);
  }

  private sentence(fault: string): string {
    return `at time 0, while planning, ${this.role} ${this.name} ${fault}`;
  }
}

/** Within a scenario's `check`, makes a broken rule a refusal that points at the line which chose the policy. */
export function refusingFaults<Result>(refuse: (message: string, role: Role) => never, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (error instanceof BrokenRule) refuse(error.message, error.role);
    throw error;
  }
}
