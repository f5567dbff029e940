import type { Straggler } from '../../workers/executor.ts';
import { lastWords } from '../../workers/failure.ts';
import type { Backlog } from './backlog.ts';

/** A replication is unusually long once it has run for this long, and for this many times the usual at its point. */
const LEAST_SECONDS = 5;
const FACTOR = 10;
/** With nothing to compare it with, an external command is named after this long. */
const SILENT_COMMAND_SECONDS = 10;
const MOST_NAMED = 10;

/** Names the replications that have been running unusually long. */
export class StragglerWatch {
  private readonly backlog: Backlog;
  private readonly describe: (key: string) => string;
  private readonly say: (message: string) => void;
  private readonly said = new Set<string>();

  constructor(backlog: Backlog, describe: (key: string) => string, say: (message: string) => void) {
    this.backlog = backlog;
    this.describe = describe;
    this.say = say;
  }

  /** The longest first. The first few that may well be stuck are also said, once each. */
  sentences(stragglers: readonly Straggler[]): string[] {
    const usualSeconds = (key: string): number => (this.backlog.measuredMs(key) ?? 0) / 1000;
    const slow = stragglers.filter(
      ({ key, seconds }) => seconds >= Math.max(LEAST_SECONDS, FACTOR * usualSeconds(key)),
    );
    return slow
      .sort((a, b) => b.seconds - a.seconds)
      .slice(0, MOST_NAMED)
      .map(({ key, replication, seconds, host, lastOutput }) => {
        const usual = usualSeconds(key);
        const measure =
          usual > 0 ? `others there take about ${Number(usual.toPrecision(2))} s` : 'none there has ended yet';
        const subject = `Replication ${replication} of ${this.describe(key)}`;
        const sentence = `${subject} has run for ${Math.floor(seconds)} s on ${host}; ${measure}${lastWords(lastOutput).replace('\n', ' ')}.`;
        const telling = usual > 0 || (lastOutput !== undefined && seconds >= SILENT_COMMAND_SECONDS);
        if (telling && this.said.size < MOST_NAMED && !this.said.has(subject)) {
          this.said.add(subject);
          this.say(sentence);
        }
        return sentence;
      });
  }
}
