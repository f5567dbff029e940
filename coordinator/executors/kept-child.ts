import { setTimeout as sleep } from 'node:timers/promises';
import { execa, type Options, type Result, type ResultPromise } from 'execa';
import { builtFile } from '../../support/installation.ts';
import { killGroup, SIGNALLED } from '../../support/process-group.ts';
import { within } from '../../support/timeouts.ts';

const STOP_MS = 3000;
const RESTART_MS = 200;
/** A child that fails by itself this often in a row, each time this soon, is not started again. */
const MOST_FAILURES = 3;
const SOON_MS = 10_000;

/**
 * A script of ours in a child process, which is started again when it dies. The script must end when its standard
 * input closes, as it does when we die.
 */
export class KeptChild {
  /** Resolves, to how the last child ended, once no more will be started. */
  readonly over: Promise<Result>;
  gaveUp = false;
  current: ResultPromise<Options>;
  private readonly start: () => ResultPromise<Options>;
  private stopped = false;

  constructor(script: string, words: readonly string[], options: Options) {
    // In a process group of its own, a child does not see the terminal's Ctrl-C, and we end things in order.
    const settings: Options = { ...options, detached: true, cleanup: false, reject: false };
    this.start = () => execa(process.execPath, [builtFile(script), ...words], settings);
    this.current = this.start();
    this.over = this.keep();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.current.stdin?.end();
    await within(STOP_MS, this.over).catch(() => killGroup(this.current.pid));
    await this.over;
  }

  private async keep(): Promise<Result> {
    for (let failures = 0; ; this.current = this.start()) {
      const { pid } = this.current;
      // This takes the server of a keeper that was killed.
      this.current.on('exit', () => killGroup(pid));
      const result = await this.current;
      const signalled = result.isTerminated || (result.exitCode ?? 0) > SIGNALLED;
      failures = signalled || result.durationMs > SOON_MS ? 0 : failures + 1;
      this.gaveUp = failures >= MOST_FAILURES;
      if (!this.stopped && !this.gaveUp) await sleep(RESTART_MS);
      if (this.stopped || this.gaveUp) return result;
    }
  }
}
