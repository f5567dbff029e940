export class TooLarge extends Error {}

const MAX_STEPS = 2e9;
const MAX_WORDS = 5e7;

/** Bounds the time and the memory of mining. Both are claimed before they are used, so a refusal is quick. */
export class Budget {
  private steps = 0;
  private words = 0;

  /** `what` is the subject of the refusal. A step is about one operation on 32 bits. */
  claim(steps: number, words: number, what: () => string): void {
    this.steps += steps;
    this.words += words;
    if (this.steps > MAX_STEPS) throw new TooLarge(`${what()} would pass the limit of ${MAX_STEPS} steps`);
    if (this.words > MAX_WORDS) throw new TooLarge(`${what()} would pass the limit of ${(4 * MAX_WORDS) / 1e6} MB`);
  }
}
