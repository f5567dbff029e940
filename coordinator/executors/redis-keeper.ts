/**
 * A process that keeps a private redis-server for as long as its own standard input is open. The coordinator holds
 * the other end, and the system closes it however the coordinator ends, so not even `kill -9` leaves a server or its
 * folder behind. Prints the socket's path once the server is ready.
 */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { codeOf, messageOf } from '../../workers/errors.ts';

/** A socket's whole path must fit in about 100 bytes. */
const LONGEST_PARENT_BYTES = 70;

const NOT_INSTALLED =
  '--workers starts a private Redis, but redis-server is not on the PATH. Install it with "sudo apt install ' +
  'redis-server", "brew install redis" or "conda install -c conda-forge redis-server". Or leave out --workers: ' +
  'threads need no server, and give the same results.';

async function keep(folder: string): Promise<void> {
  const socket = join(folder, 'redis.sock');
  const settings = { port: '0', unixsocket: socket, unixsocketperm: '700', save: '', appendonly: 'no', dir: folder };
  const server = execa(
    'redis-server',
    Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]),
    {
      stdin: 'ignore',
      reject: false,
      buffer: false,
      all: true,
      // It holds nothing worth saving.
      killSignal: 'SIGKILL',
    },
  );
  let stopped = false;
  const stop = (): void => {
    stopped = true;
    server.kill();
  };
  process.stdin.on('close', stop).resume();
  process.stdout.on('error', stop);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);

  let lastLine = '';
  let announced = false;
  for await (const line of server.iterable({ from: 'all' })) {
    lastLine = line || lastLine;
    if (announced || !/ready to accept connections/i.test(line)) continue;
    announced = true;
    process.stdout.write(`${socket}\n`);
  }
  const result = await server;
  if (!stopped)
    throw new Error(codeOf(result) === 'ENOENT' ? NOT_INSTALLED : `The private redis-server stopped: ${lastLine}`);
}

let folder: string | undefined;
try {
  const parent = resolve(tmpdir());
  // mkdtemp makes a folder that only this user can enter.
  folder = mkdtempSync(join(Buffer.byteLength(parent) > LONGEST_PARENT_BYTES ? '/tmp' : parent, 'croupier-'));
  await keep(folder);
} catch (error) {
  process.stderr.on('error', () => {}).write(messageOf(error));
  process.exitCode = 1;
} finally {
  if (folder !== undefined) rmSync(folder, { recursive: true, force: true });
  process.stdin.destroy();
}
