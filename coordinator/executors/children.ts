/** The processes that `--workers` starts. Each ends when its standard input closes, as it does when we die. */
import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa, type Options, type ResultPromise } from 'execa';
import { within } from '../../workers/deadline.ts';
import { IncompleteError } from '../../workers/errors.ts';
import { builtFile } from '../../workers/installation.ts';

const START_MS = 15_000;
const STOP_MS = 3000;

export class Child {
  exited = false;
  readonly process: ResultPromise<Options>;

  constructor(script: string, words: readonly string[], options: Options) {
    // In a process group of its own, a child does not see the terminal's Ctrl-C, and we end things in order.
    this.process = execa(process.execPath, [builtFile(script), ...words], {
      ...options,
      detached: true,
      reject: false,
    } as Options);
    void this.process.then(() => {
      this.exited = true;
    });
  }

  async stop(): Promise<void> {
    this.process.stdin?.end();
    await within(STOP_MS, this.process).catch(() => {});
    try {
      // Takes a child that hangs, and the server of a keeper that was itself killed.
      if (this.process.pid !== undefined) process.kill(-this.process.pid, 'SIGKILL');
    } catch {
      // The group is gone already, as it should be.
    }
    await this.process;
  }
}

export interface PrivateRedis {
  readonly url: string;
  readonly keeper: Child;
  stop(): Promise<void>;
}

/** Resolves once the server is ready. */
export async function startPrivateRedis(): Promise<PrivateRedis> {
  const keeper = new Child('redis-keeper.js', [], {});
  const announced = new Promise<string>((resolve, reject) => {
    keeper.process.stdout?.on('data', (data) => {
      // Anything that NODE_OPTIONS preloads may print too, and this path's folder will be removed.
      const socket = /^\/.*\/croupier-\w{6}\/redis\.sock$/m.exec(String(data));
      if (socket !== null) resolve(socket[0]);
    });
    void keeper.process.then(({ stderr }) => reject(new IncompleteError(String(stderr))));
  });
  try {
    const socket = await within(START_MS, announced);
    const stop = async (): Promise<void> => {
      await keeper.stop();
      // A keeper that was killed has left its folder.
      await rm(dirname(socket), { recursive: true, force: true });
    };
    return { url: `unix://${pathToFileURL(socket).pathname}`, keeper, stop };
  } catch (error) {
    await keeper.stop();
    throw error instanceof IncompleteError
      ? error
      : new IncompleteError(`The private redis-server did not start within ${START_MS / 1000} s.`);
  }
}

export function startWorker(url: string, threads: number): Child {
  // The URL may hold a password, and any user can read a process's arguments.
  return new Child('croupier.js', ['worker', '--threads', String(threads), '--as-child'], {
    env: { CROUPIER_REDIS_URL: url },
    stdout: 'ignore',
    stderr: 'inherit',
  });
}
