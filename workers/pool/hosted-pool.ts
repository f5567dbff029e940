import { type ChildProcess, fork } from 'node:child_process';
import { WITHOUT_CREDENTIALS } from '../../support/environment.ts';
import { IncompleteError, messageOf } from '../../support/errors.ts';
import { builtFile } from '../../support/installation.ts';
import { isSentByOthers, killGroup } from '../../support/process-group.ts';
import { ticker } from '../../support/ticker.ts';
import type { Halt, ShardResult } from '../shard.ts';
import { emptyResult, OUT_OF_MEMORY, type Pool, type Task } from './pool.ts';
import type { FromHost, ToHost } from './pool-host.ts';

/** A loaded machine may take this long to start Node. */
const START_MS = 60_000;
const LAST_WORDS_MS = 500;

/** How V8 begins the page of stack frames that it prints before it aborts. */
const CRASH_DUMP = /\n*(<--- Last few GCs|^FATAL ERROR: .*out of memory|^#\n# Fatal )/m;
const MEMORY_WORDS = /Last few GCs|out of memory|invalid size|invalid array length/i;

interface Pending {
  readonly task: Task;
  resolve(result: ShardResult): void;
  reject(error: unknown): void;
}

/** Threads in a child process, which is of no further use once it has `ended`. */
export class HostedPool implements Pool {
  ended = false;
  private readonly host: ChildProcess;
  private readonly memoryBytes: number;
  private readonly pending = new Map<number, Pending>();
  private readonly closed: Promise<void>;
  private taskCount = 0;
  private started = false;
  private silentMs = 0;
  /** Why we killed the host, if we did. */
  private verdict?: Halt;
  private crashDump = '';

  constructor(threads: number, memoryBytes: number, silenceMs: number) {
    this.memoryBytes = memoryBytes;
    this.host = fork(builtFile('pool-host.js'), [String(threads)], {
      detached: true,
      env: { ...process.env, ...WITHOUT_CREDENTIALS },
      execArgv: process.execArgv.filter((flag) => flag.startsWith('--max-old-space-size=')),
      serialization: 'advanced',
      stdio: ['ignore', 2, 'pipe', 'ipc'],
    });
    this.host.on('message', (message: FromHost) => this.receive(message));
    this.host.stderr?.setEncoding('utf8').on('data', (text: string) => this.relay(text));
    const stopWatching = ticker(250, (awakeMs) => {
      this.silentMs += awakeMs;
      if (this.silentMs > (this.started ? silenceMs : START_MS))
        this.kill({ cause: 'killed', reason: 'froze its process' });
    });
    this.closed = this.exit().then((failure) => {
      stopWatching();
      this.settleAll(failure);
    });
  }

  run(task: Task): Promise<ShardResult> {
    const id = this.taskCount++;
    const abort = (): void => this.abandon(id, task.signal?.reason);
    return new Promise<ShardResult>((resolve, reject) => {
      task.signal?.throwIfAborted();
      if (this.ended) return resolve(emptyResult(task.shard));
      task.signal?.addEventListener('abort', abort);
      this.pending.set(id, { task, resolve, reject });
      this.send({ type: 'run', task: id, shard: task.shard });
    }).finally(() => {
      this.pending.delete(id);
      task.signal?.removeEventListener('abort', abort);
    });
  }

  destroy(): Promise<void> {
    this.kill();
    return this.closed;
  }

  private send(message: ToHost): void {
    // A message to a dead host is answered by its exit.
    if (this.host.connected) this.host.send(message, () => {});
  }

  private abandon(id: number, error: unknown): void {
    this.send({ type: 'abort', task: id });
    this.pending.get(id)?.reject(error);
  }

  private receive(message: FromHost): void {
    this.started = true;
    this.silentMs = 0;
    if (message.type === 'pulse') {
      // V8's own limit does not count typed arrays.
      if (message.residentBytes > this.memoryBytes) this.kill(OUT_OF_MEMORY);
      return;
    }
    const pending = this.pending.get(message.task);
    if (pending === undefined) return;
    if (message.type === 'result') pending.resolve(message.result);
    else if (message.type === 'linger') pending.task.onLinger?.(message.lingering);
    else {
      Promise.resolve(message.hash)
        .then((hash) => pending.task.fetchText(hash))
        .then((text) => this.send({ type: 'text', task: message.task, text }))
        .catch((error) => this.abandon(message.task, error));
    }
  }

  /** Passes on what the model prints. */
  private relay(text: string): void {
    const dumpAt = this.crashDump === '' ? text.search(CRASH_DUMP) : 0;
    process.stderr.write(dumpAt < 0 ? text : text.slice(0, dumpAt));
    if (dumpAt >= 0) this.crashDump = (this.crashDump + text.slice(dumpAt)).slice(0, 10_000);
  }

  private kill(verdict?: Halt): void {
    if (this.ended) return;
    this.ended = true;
    this.verdict = verdict;
    killGroup(this.host.pid);
  }

  /** Resolves once the host is gone and heard out, to the error if it could not even be started. */
  private exit(): Promise<unknown> {
    return new Promise((resolve) => {
      this.host.on('error', resolve).on('close', () => resolve(undefined));
      this.host.on('exit', () => {
        this.ended = true;
        killGroup(this.host.pid);
        // A process that a model has detached may hold the pipe open for ever.
        setTimeout(resolve, LAST_WORDS_MS).unref();
      });
    });
  }

  private haltOfHost(): Halt {
    const { signalCode, exitCode } = this.host;
    if (this.verdict !== undefined) return this.verdict;
    if (MEMORY_WORDS.test(this.crashDump)) return OUT_OF_MEMORY;
    return {
      cause: isSentByOthers(signalCode) ? 'killed' : 'crash',
      reason: `took down its process (${signalCode ?? `status ${exitCode}`})`,
    };
  }

  private settleAll(failure: unknown): void {
    this.ended = true;
    const halt = this.haltOfHost();
    for (const { task, resolve, reject } of this.pending.values()) {
      if (this.started) resolve(emptyResult(task.shard, halt));
      else if (failure === undefined && halt.cause === 'killed') resolve(emptyResult(task.shard));
      else {
        const why = failure === undefined ? 'it ended at once' : messageOf(failure);
        reject(new IncompleteError(`Cannot start a process to run the model in: ${why}.`));
      }
    }
  }
}
