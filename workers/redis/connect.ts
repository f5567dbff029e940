import { Redis, type RedisOptions } from 'ioredis';
import { within } from '../deadline.ts';
import { IncompleteError, messageOf } from '../errors.ts';
import type { RedisAddress } from './address.ts';
import { PREFIX } from './protocol.ts';

const FIRST_CONTACT_MS = 5000;
const RECONNECT_MS = 250;

function advice(reason: string): string {
  if (/WRONGPASS|invalid password/.test(reason)) return 'the password is wrong. Check it in the Redis URL.';
  if (/NOAUTH/.test(reason))
    return 'it needs a password. Give it as redis://:PASSWORD@HOST or unix:///PATH?password=PASSWORD.';
  if (/^(OOM|READONLY|NOPERM|MISCONF)/.test(reason)) return `it refuses to store anything. It says: ${reason}`;
  if (/certificate/.test(reason))
    return `${reason}. To trust a private authority, name its file in NODE_EXTRA_CA_CERTS.`;
  return `${reason}. Check the URL, and that the server is running.`;
}

/**
 * Connects once, failing fast, and from then on reconnects for ever. BullMQ alone would wait in silence on a wrong
 * password or address, and ioredis's own timeout misses a server that accepts the connection and then says nothing.
 */
export async function connect(address: RedisAddress, options: RedisOptions = {}): Promise<Redis> {
  let established = false;
  let firstError: unknown;
  const redis = new Redis({
    ...address.options,
    ...options,
    lazyConnect: true,
    protocol: 2,
    retryStrategy: () => (established ? RECONNECT_MS : null),
  });
  redis.on('error', (error) => {
    firstError ??= error;
  });
  try {
    await within(
      FIRST_CONTACT_MS,
      // A write also finds a server that is full, read-only or closed to this user.
      redis.connect().then(() => redis.set(`${PREFIX}:probe`, '', 'PX', 1)),
    );
    // A database number that the server lacks shows only as an event, and the client would go on in database 0.
    if (firstError) throw firstError;
  } catch (error) {
    redis.disconnect();
    throw new IncompleteError(`Cannot use Redis at ${address.shown}: ${advice(messageOf(firstError ?? error))}`);
  }
  established = true;
  return redis;
}
