import { createInterface } from 'node:readline';
import { finished } from 'node:stream/promises';
import { execa, type Result, type ResultPromise } from 'execa';
import { within } from '../../../support/timeouts.ts';
import { answerIn } from './answer.ts';
import { guardGroup } from './guard.ts';
import type { Workplace } from './workplace.ts';

const LINES_KEPT = 12;
const LONGEST_LINE = 200;
const LAST_OUTPUT_MS = 1000;

export type Outcome = { readonly answer: Record<string, unknown> } | { readonly ending: Result };

/** One process of an external command: a request goes in on a line, and an answer comes back on one. */
export class Conversation {
  answers = 0;
  /** Whether it has answered when nothing was asked, so that its answers may be out of step. */
  outOfTurn = false;
  /** False once it can take no further request. */
  open = true;
  /** The end of its log since the latest request. */
  log: string[] = [];
  onOutput: (line: string) => void = () => {};
  /** Kills the process and all that it has started. */
  readonly end: () => void;
  private readonly process: ResultPromise<{ stdin: 'pipe' }>;
  private readonly over: Promise<void>;
  private onOutcome?: (outcome: Outcome) => void;
  private ended?: Result;

  constructor([program, ...words]: readonly string[], metrics: readonly string[], workplace: Workplace) {
    const options = { ...workplace.options, detached: true, cleanup: false, reject: false, buffer: false };
    this.process = execa(program, words, options) as typeof this.process;
    const { pid, stdin, stdout, stderr } = this.process;
    const killGroup = pid === undefined ? (): void => {} : guardGroup(pid);
    this.end = () => {
      this.open = false;
      killGroup();
    };
    stdin.on('error', () => {});
    const note = (line: string): void => {
      if (line.trim() === '') return;
      const shown = workplace.shown(line);
      this.log = [...this.log.slice(1 - LINES_KEPT), shown.slice(0, LONGEST_LINE)];
      this.onOutput(shown);
    };
    createInterface(stderr)
      .on('line', note)
      .on('error', () => {});
    createInterface(stdout)
      .on('line', (line) => {
        const answer = answerIn(line, metrics);
        if (answer === undefined) return note(line);
        this.answers++;
        this.outOfTurn ||= !this.settle({ answer });
      })
      .on('error', () => {});
    // What it has left behind would hold its output open.
    this.process.on('exit', this.end);
    this.over = this.process.then(async (ending: Result) => {
      await within(LAST_OUTPUT_MS, Promise.allSettled([finished(stdout), finished(stderr)])).catch(() => {});
      this.end();
      this.ended = ending;
      this.settle({ ending });
    });
  }

  ask(request: string): Promise<Outcome> {
    if (this.ended !== undefined) return Promise.resolve({ ending: this.ended });
    if (this.answers > 0) this.log = [];
    this.process.stdin.write(`${request}\n`);
    return new Promise((resolve) => {
      this.onOutcome = resolve;
    });
  }

  /** Tells it that no further request will come. It should finish the one in hand, and exit. */
  closeInput(): void {
    this.open = false;
    this.process.stdin.end();
  }

  /** Closes its input, and waits a while for whatever else it has to say. */
  async hearOut(ms: number): Promise<void> {
    this.closeInput();
    await within(ms, this.over).catch(() => {});
  }

  /** Whether anyone was waiting. */
  private settle(outcome: Outcome): boolean {
    const { onOutcome } = this;
    this.onOutcome = undefined;
    onOutcome?.(outcome);
    return onOutcome !== undefined;
  }
}
