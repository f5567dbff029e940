/** Workers that may start before their Redis does. */
import { setTimeout as sleep } from 'node:timers/promises';
import { IncompleteError } from '../../support/errors.ts';
import { parseRedisUrl } from './address.ts';
import { type Connection, readConnectionFile } from './connection-file.ts';
import { type ServeOptions, serve } from './worker.ts';

const POLL_MS = 250;

const pause = (signal: AbortSignal): Promise<void> => sleep(POLL_MS, undefined, { signal }).catch(() => {});

/** Serves the Redis and returns undefined, or returns the reason why it could not be reached. */
async function tryToServe(options: ServeOptions): Promise<string | undefined> {
  let connected = false;
  const onConnected = (): void => {
    connected = true;
  };
  try {
    await serve({ ...options, onConnected });
    return undefined;
  } catch (error) {
    if (connected || !(error instanceof IncompleteError)) throw error;
    return error.message;
  }
}

export async function serveWhenReachable(options: ServeOptions): Promise<void> {
  while (!options.signal.aborted && (await tryToServe(options)) !== undefined) await pause(options.signal);
}

/** Aborts once the file no longer holds this connection. */
function watchForChange(path: string, { url }: Connection): { signal: AbortSignal; stopWatching: () => void } {
  const changed = new AbortController();
  const timer = setInterval(() => {
    try {
      if (readConnectionFile(path)?.url !== url) changed.abort();
    } catch {
      // A shared file system that fails for a moment has not ended the run.
    }
  }, POLL_MS);
  return { signal: changed.signal, stopWatching: () => clearInterval(timer) };
}

/**
 * Waits for the file, serves the run that it names, and returns when the run ends. A file that a dead job left behind
 * names a Redis that is gone, so that too is waited out, until the job's next start replaces it.
 */
export async function serveConnectionFile(
  path: string,
  options: Omit<ServeOptions, 'address' | 'secret'>,
): Promise<void> {
  const { signal, idleExitSeconds = Infinity, say } = options;
  const began = performance.now();
  let seen = false;
  let lastMessage = '';
  while (!signal.aborted) {
    const connection = readConnectionFile(path);
    if (connection === undefined && seen) return say('The run has ended.');
    let message = `Waiting for ${path}.`;
    if (connection !== undefined) {
      seen = true;
      const change = watchForChange(path, connection);
      const failure = await tryToServe({
        ...options,
        address: parseRedisUrl(connection.url),
        secret: { text: connection.secret, source: path },
        signal: AbortSignal.any([signal, change.signal]),
      }).finally(change.stopWatching);
      if (failure === undefined && !change.signal.aborted) return;
      if (failure === undefined) continue;
      message = `${failure}\nWaiting for that Redis, or for a new ${path}.`;
    }
    if (message !== lastMessage) say(message);
    lastMessage = message;
    if (performance.now() - began > 1000 * idleExitSeconds) return say(`Gave up waiting after ${idleExitSeconds} s.`);
    await pause(signal);
  }
}
