import type { Result } from 'execa';
import type { Metrics } from '../../scenarios/kernel/index.ts';
import { codeOf, messageOf } from '../../support/errors.ts';
import { isSentByOthers, SIGNALLED } from '../../support/signals.ts';
import { DetailedError, Halting, lastWords } from '../failure.ts';
import type { PointInputs, Shard } from '../shard.ts';
import { Conversation } from './command/conversation.ts';
import { InstalledCheck } from './command/installed.ts';
import { commandSeeds, paramsJson } from './command/request.ts';
import { COMMAND_MARK, type Specification } from './command/specification.ts';
import { Workplace, whyNotStarted } from './command/workplace.ts';
import type { Model, Replicate, Surroundings } from './model.ts';

/** The process and its folder go after this long without a request. */
const IDLE_MS = 5000;
/** How long a command may be silent before its input is closed, on top of a few times its slowest answer. */
const PATIENCE_MS = 2000;
/** An answer this soon after its input was closed may have been waiting in a buffer. */
const PROMPT_MS = 500;

const quoted = (version: string): string => JSON.stringify(version.slice(0, 200));

function failure(message: string, { log }: Conversation, advice = ''): DetailedError {
  const output =
    log.length === 0 ? ['It printed nothing else.'] : ['Its last output:', ...log.map((line) => `  ${line}`)];
  return new DetailedError(message, [...output, ...(advice ? [advice] : [])].join('\n'));
}

/**
 * An external command, with one long-lived process at a time.
 *
 * A command that forgets to flush, or prints no answer, waits for its next request as we wait for it. Closing its input
 * breaks that tie, and does a command that is merely slow no harm: it answers, exits and is started again.
 */
export class CommandModel implements Model {
  readonly metrics: Metrics;
  /** The command's own CPU time is out of our sight. */
  readonly cpuMs = (): number => performance.now();
  private readonly specification: Specification;
  private readonly installed: InstalledCheck;
  private readonly reals: ReadonlySet<string>;
  private workplace?: Workplace;
  private conversation?: Conversation;
  private idle?: NodeJS.Timeout;
  private slowestMs = 0;
  private flushes = false;
  private drained = false;
  /** After a request that got no answer, the next is not waited out. */
  private mute = false;
  /** A fault that every replication would meet. */
  private verdict?: DetailedError;

  constructor(text: string) {
    this.specification = JSON.parse(text.slice(COMMAND_MARK.length));
    const { metrics, installed = [], env, reals } = this.specification;
    this.metrics = metrics;
    this.installed = new InstalledCheck(installed, env?.PATH);
    this.reals = new Set(reals);
  }

  async prepare({ params, inputs }: PointInputs, shard: Shard, surroundings: Surroundings): Promise<Replicate> {
    clearTimeout(this.idle);
    this.workplace ??= await this.setUp();
    const values = { ...params };
    for (const [name, hash] of Object.entries(inputs))
      values[name] = await this.workplace.addInput(hash, surroundings.textOf).catch((error) => {
        throw new Halting('unfit', `Cannot write the file for ${name}: ${messageOf(error)}`);
      });
    const json = paramsJson(values, this.reals);
    const seedOf = commandSeeds(shard.seed, this.specification.maxSeed);
    const patienceMs = Math.min(PATIENCE_MS, (1000 * (shard.timeoutSeconds ?? Infinity)) / 5);
    return async (replication) => {
      clearTimeout(this.idle);
      const request = `{"params":${json},"replication":${replication},"seed":${seedOf(replication)}}`;
      try {
        const answer = await this.ask(request, this.mute ? 0 : patienceMs + 4 * this.slowestMs, surroundings);
        const conversation = this.conversation as Conversation;
        // A second answer would be taken for the next request's, and only the end of the output rules one out. That
        // costs a process, so it is done in audits or, as a command that cannot repeat has none, once in each thread.
        if (shard.alone === 'thread' || !(this.specification.repeatable || this.drained)) {
          this.drained = true;
          await conversation.drain(patienceMs + this.slowestMs);
        }
        const echoed = Object.hasOwn(this.metrics, 'replication') ? undefined : answer.replication;
        conversation.outOfTurn ||= typeof echoed === 'number' && echoed !== replication;
        this.refuseIfOutOfTurn();
        return answer;
      } finally {
        this.idle = setTimeout(() => this.leave(), IDLE_MS).unref();
      }
    };
  }

  private async setUp(): Promise<Workplace> {
    const { versionCheck } = this.specification;
    await this.installed.beforeStart();
    let workplace: Workplace | undefined;
    try {
      workplace = await Workplace.holding(this.specification);
      const version = versionCheck && (await workplace.version(versionCheck.words));
      if (version === versionCheck?.expected) return workplace;
      throw new Error(
        `The command's version is ${quoted(version as string)} on the worker and ${quoted(versionCheck?.expected as string)} on the coordinator. Install the same on both.`,
      );
    } catch (error) {
      workplace?.remove();
      throw new Halting('unfit', messageOf(error));
    }
  }

  private leave(): void {
    this.conversation?.kill();
    this.workplace?.remove();
    this.workplace = undefined;
    this.verdict = undefined;
  }

  private refuseIfOutOfTurn(): void {
    if (this.conversation?.outOfTurn) {
      const advice = 'Print the metrics once for each request, and leave their names out of any other JSON.';
      this.verdict ??= failure('the command gave two answers to one request', this.conversation, advice);
    }
    if (this.verdict) throw this.verdict;
  }

  private async conversationFor({ cursor, onOutput }: Surroundings): Promise<Conversation> {
    this.refuseIfOutOfTurn();
    if (!this.conversation?.open) {
      this.conversation?.kill();
      await this.installed.beforeStart();
      this.conversation = new Conversation(
        this.specification.words,
        Object.keys(this.metrics),
        this.workplace as Workplace,
      );
    }
    cursor.noteOutput('');
    this.conversation.onOutput = (line) => {
      cursor.noteOutput(line);
      onOutput?.(line);
    };
    return this.conversation;
  }

  private async ask(
    request: string,
    patienceMs: number,
    surroundings: Surroundings,
    suspected = false,
  ): Promise<Record<string, unknown>> {
    const conversation = await this.conversationFor(surroundings);
    const workplace = this.workplace as Workplace;
    const fresh = conversation.answers === 0;
    const began = performance.now();
    let closedAt: number | undefined;
    const timer = setTimeout(() => {
      closedAt = performance.now();
      conversation.closeInput();
      if (workplace.lackingFiles()) conversation.kill();
    }, patienceMs);
    const outcome = await conversation.ask(request);
    clearTimeout(timer);
    const now = performance.now();
    // These come first, since they would explain whatever else has gone wrong.
    await this.installed.confirm();
    this.verdict ??= workplace.lackingFiles();
    if (this.verdict) throw this.verdict;
    if ('ending' in outcome) {
      // An earlier request may be what ended it, and some commands answer only once, so only a fresh process is judged.
      // For a command that cannot repeat, though, a second try after a crash would be a fresh draw.
      const justLeft = outcome.ending.exitCode === 0 && closedAt === undefined;
      if (!fresh && (justLeft || this.specification.repeatable)) return this.ask(request, patienceMs, surroundings);
      throw this.explain(outcome.ending, conversation);
    }
    this.mute = false;
    this.flushes ||= closedAt === undefined;
    if (this.flushes || patienceMs === 0 || now - (closedAt as number) > PROMPT_MS) {
      this.slowestMs = Math.max(this.slowestMs, now - began);
      return outcome.answer;
    }
    // It may just have taken that long. With more patience, the answer then comes by itself.
    if (!suspected) return this.ask(request, 2 * patienceMs + PROMPT_MS, surroundings, true);
    const advice =
      'Flush the output after each answer, as with print(..., flush=True), and read the requests a line at a time.';
    this.verdict = failure(
      'the command answers only once its input is closed, so it does not flush',
      conversation,
      advice,
    );
    throw this.verdict;
  }

  private explain(ending: Result, conversation: Conversation): Error {
    const { signal, exitCode } = ending;
    const unstartable = whyNotStarted(this.specification.words[0], ending);
    if (unstartable !== undefined) return new Halting('unfit', unstartable);
    if (exitCode === undefined || exitCode > SIGNALLED) {
      const how = signal ?? (exitCode === undefined ? (codeOf(ending) ?? 'no status') : `status ${exitCode}`);
      return new Halting(
        signal !== undefined && !isSentByOthers(signal) ? 'crash' : 'killed',
        `took down its command (${how})${lastWords(conversation.log.at(-1))}`,
      );
    }
    if (exitCode !== 0) {
      const advice =
        this.slowestMs === 0 ? 'It runs in a copy of its files: list any that it imports or reads under files.' : '';
      return failure(`the command exited with status ${exitCode}`, conversation, advice);
    }
    this.mute = true;
    const [metric] = Object.keys(this.metrics);
    return failure(
      'the command gave no answer',
      conversation,
      `An answer is one line of JSON, such as {${JSON.stringify(metric)}: 1.5}.`,
    );
  }
}
