/** What the user is told while a study runs: the counts, the time left, and the stragglers. */

import { onceEach } from '../../support/wording.ts';
import type { Collected, Progress } from '../../workers/executor.ts';
import { lastOutputNote } from '../../workers/failure.ts';
import { SHARD_MS } from './backlog.ts';
import type { Tally } from './result-recorder.ts';

/** A straggler is named once it has run for this long, and for this many times the usual at its point. */
const MIN_SECONDS = 5;
const MIN_FACTOR = 10;
/** With nothing to compare it with, an external command is suspected of being stuck after this long. */
const SILENT_COMMAND_SECONDS = 10;
const MAX_NAMED = 10;

export class ProgressTracker {
  private readonly warn = onceEach(this.say, MAX_NAMED);
  private firstResult?: { readonly at: number; readonly done: number };

  constructor(
    private readonly measuredMs: (key: string) => number | undefined,
    private readonly describe: (key: string) => string,
    private readonly say: (message: string) => void,
  ) {}

  /** `expected` is how many replications this command will probably have run in the end. */
  at(now: number, tally: Tally, expected: number, stragglers: Collected['stragglers'], finished: boolean): Progress {
    const failed = tally.failed + tally.abandoned;
    const done = tally.succeeded + failed;
    const total = finished ? done : Math.max(done, expected);
    const remainingSeconds = this.remainingSeconds(now, done, total);
    return { done, failed, total, finished, remainingSeconds, slow: this.nameStragglers(stragglers) };
  }

  /** Timed from the first result, so that waiting for threads or workers to start does not count. */
  private remainingSeconds(now: number, done: number, total: number): number | undefined {
    if (done > 0) this.firstResult ??= { at: now, done };
    const first = this.firstResult;
    if (first === undefined || now - first.at < 2 * SHARD_MS || done === first.done) return undefined;
    return ((total - done) * (now - first.at)) / (done - first.done) / 1000;
  }

  /** A sentence for each, the longest first. Those that may well be stuck are also said aloud. None is run again. */
  private nameStragglers(stragglers: Collected['stragglers']): string[] {
    const usualSeconds = (key: string): number => (this.measuredMs(key) ?? 0) / 1000;
    return stragglers
      .filter(({ key, seconds }) => seconds >= Math.max(MIN_SECONDS, MIN_FACTOR * usualSeconds(key)))
      .sort((a, b) => b.seconds - a.seconds)
      .slice(0, MAX_NAMED)
      .map(({ key, replication, seconds, host, lastOutput }) => {
        const usual = usualSeconds(key);
        const others =
          usual > 0 ? `others there take about ${Number(usual.toPrecision(2))} s` : 'none there has ended yet';
        const subject = `Replication ${replication} of ${this.describe(key)}`;
        const sentence = `${subject} has run for ${Math.floor(seconds)} s on ${host}; ${others}${lastOutputNote(lastOutput).replace('\n', ' ')}.`;
        if (usual > 0 || (lastOutput !== undefined && seconds >= SILENT_COMMAND_SECONDS)) this.warn(sentence, subject);
        return sentence;
      });
  }
}
