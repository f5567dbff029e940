import { randomBytes } from 'node:crypto';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { IncompleteError, InputError, temporaryFailure } from '../../support/errors.ts';
import { within } from '../../support/timeouts.ts';
import { WITHOUT_CREDENTIALS } from '../../workers/credentials.ts';
import { connectionText, readConnectionFile } from '../../workers/redis/connection-file.ts';
import { outputFile } from '../store/output-file.ts';
import { replaceFile } from '../store/replace-file.ts';
import { KeptChild } from './kept-child.ts';
import type { Listening } from './listening.ts';
import { ORDERS_VARIABLE, type Orders, READY, tidyUp } from './redis-orders.ts';

const START_MS = 15_000;
/** A socket's whole path must fit in about 100 bytes. */
const LONGEST_PARENT_BYTES = 70;

/** How a private Redis is opened to workers on other machines. */
export interface Invitation {
  readonly listening: Listening;
  readonly connectionFile: string;
  readonly secret: string;
}

export interface PrivateRedis {
  /** For this machine. */
  readonly url: string;
  readonly keeper: KeptChild;
  stop(): Promise<void>;
}

async function privateFolder(): Promise<string> {
  const usual = resolve(tmpdir());
  const parent = Buffer.byteLength(usual) > LONGEST_PARENT_BYTES ? '/tmp' : usual;
  // mkdtemp makes a folder that only this user can enter.
  return mkdtemp(join(parent, 'croupier-')).catch((error) => {
    throw temporaryFailure('the private Redis', error);
  });
}

function readiness({ current }: KeptChild): Promise<void> {
  const ready = new Promise<void>((resolve, reject) => {
    current.stdout?.on('data', (data) => String(data).includes(READY) && resolve());
    void current.then(({ stderr }) => reject(new IncompleteError(String(stderr))));
  });
  return within(START_MS, ready).catch((error) => {
    if (error instanceof IncompleteError) throw error;
    throw new IncompleteError(`The private redis-server did not start within ${START_MS / 1000} s.`);
  });
}

/** Resolves once the server is ready. Without an invitation, it listens on a unix socket alone. */
export async function startPrivateRedis(invitation?: Invitation): Promise<PrivateRedis> {
  // This refuses to replace a file that is something else.
  if (invitation) readConnectionFile(invitation.connectionFile);
  const file = invitation && outputFile(invitation.connectionFile, '--connection-file', ['connection']);
  if (file?.isStream) throw new InputError(`${file.path} is a pipe or a device. Give --connection-file a file.`);
  const folder = await privateFolder();
  const socket = join(folder, 'redis.sock');
  const password = randomBytes(24).toString('hex');
  const { address = '127.0.0.1', port = 0, host } = invitation?.listening ?? {};
  const orders: Orders = {
    folder,
    settings: { bind: address, port: String(port), unixsocket: socket, requirepass: password },
    connectionFile: file && {
      path: file.path,
      text: connectionText({ url: `redis://:${password}@${host}:${port}`, secret: invitation.secret }),
    },
  };
  const env = { ...WITHOUT_CREDENTIALS, [ORDERS_VARIABLE]: JSON.stringify(orders) };
  const keeper = new KeptChild('redis-keeper.js', [], { env });
  const stop = async (): Promise<void> => {
    await keeper.stop();
    // A keeper that was killed has not.
    tidyUp(orders);
  };
  try {
    await readiness(keeper);
    if (orders.connectionFile) await replaceFile(orders.connectionFile.path, [orders.connectionFile.text], 0o600);
    return { url: `unix://${pathToFileURL(socket).pathname}?password=${password}`, keeper, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
