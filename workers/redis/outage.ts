import { IncompleteError } from '../../support/errors.ts';

/** Times how long Redis has been of no use. */
export class Outage {
  private readonly shown: string;
  private readonly limitSeconds: number;
  private readonly say: (message: string) => void;
  private since?: number;

  constructor(shown: string, limitSeconds: number, say: (message: string) => void) {
    this.shown = shown;
    this.limitSeconds = limitSeconds;
    this.say = say;
  }

  /** `trouble` completes "Redis ...", and is undefined while all is well. Throws once the limit has passed. */
  note(trouble: string | undefined): void {
    if (trouble === undefined) {
      if (this.since !== undefined) this.say('Redis is back.');
      this.since = undefined;
      return;
    }
    const news = `Redis at ${this.shown} ${trouble}.`;
    if (this.since === undefined) this.say(`${news} Trying again for ${this.limitSeconds} s.`);
    this.since ??= performance.now();
    if (performance.now() - this.since > 1000 * this.limitSeconds)
      throw new IncompleteError(`${news} Gave up after ${this.limitSeconds} s.`);
  }
}
