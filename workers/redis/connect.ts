import { type ChainableCommander, Redis, type RedisOptions } from 'ioredis';
import { IncompleteError, InputError, messageOf } from '../../support/errors.ts';
import { readTimeouts, type Timeouts, within } from '../../support/timeouts.ts';
import type { RedisAddress } from './address.ts';
import { channelOf, PREFIX } from './protocol.ts';

const RECONNECT_MS = 250;

/** The first connection to a Redis failed. */
export class UnreachableError extends IncompleteError {}

/** How long a connection may be quiet on purpose, in a blocking command or between pings, and not look stalled. */
export const quietMs = ({ stallMs }: Timeouts): number => stallMs / 3;

function advice(reason: string, { options }: RedisAddress): string {
  if (/WRONGPASS/.test(reason) && !options.password)
    return 'the URL has a user but no password. A password comes after a colon: redis://:PASSWORD@HOST.';
  if (/WRONGPASS|invalid password/.test(reason)) return 'the password is wrong. Check it in the Redis URL.';
  if (/NOAUTH/.test(reason))
    return 'it needs a password. Give it as redis://:PASSWORD@HOST or unix:///PATH?password=PASSWORD.';
  if (/NOPERM|can't access|ACL/.test(reason))
    return `this user may not do enough. Give it the ACL rules ~${PREFIX}:* &${PREFIX}:* +@all -@dangerous +info. Redis says: ${reason}`;
  if (/\b(OOM|READONLY|MISCONF)\b/.test(reason)) return `it refuses to store anything. It says: ${reason}`;
  if (/certificate/.test(reason))
    return `${reason}. To trust a private authority, name its file in NODE_EXTRA_CA_CERTS.`;
  return `${reason}. Check the URL, and that the server is running${options.tls ? ' and speaks TLS' : ''}.`;
}

/**
 * Connects once, failing fast, and from then on reconnects for ever. BullMQ alone would wait in silence on a wrong
 * password or address, and ioredis's own timeout misses a server that accepts the connection and then says nothing.
 */
export async function connect(
  address: RedisAddress,
  { connectMs, stallMs }: Timeouts = readTimeouts(),
  options: RedisOptions = {},
  greet: (redis: Redis) => Promise<unknown> = (redis) => redis.ping(),
): Promise<Redis> {
  let established = false;
  let firstError: unknown;
  const redis = new Redis({
    ...address.options,
    // A command fails at once while the server is away, and is never sent twice.
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    ...options,
    lazyConnect: true,
    protocol: 2,
    connectTimeout: stallMs,
    socketTimeout: stallMs,
    retryStrategy: () => (established ? RECONNECT_MS : null),
  });
  redis.on('error', (error) => {
    firstError ??= error;
  });
  try {
    await within(
      connectMs,
      redis.connect().then(() => greet(redis)),
    );
    // A database number that the server lacks shows only as an event, and the client would go on in database 0.
    if (firstError) throw firstError;
  } catch (error) {
    redis.disconnect();
    if (error instanceof InputError) throw error;
    throw new UnreachableError(
      `Cannot use Redis at ${address.shown}: ${advice(messageOf(firstError ?? error), address)}`,
    );
  }
  established = true;
  return redis;
}

/** For coordinators and workers: also checks that the server accepts writes and never evicts keys. */
export function connectToWrite(address: RedisAddress, timeouts: Timeouts): Promise<Redis> {
  return connect(address, timeouts, {}, async (redis) => {
    // Hosted servers often withhold CONFIG, but not INFO.
    const policy = /^maxmemory_policy:(\S+)/m.exec(await redis.info('memory'))?.[1] ?? 'noeviction';
    if (policy !== 'noeviction') {
      throw new InputError(
        `Redis at ${address.shown} evicts keys when it is full (maxmemory-policy is ${policy}), which loses jobs unseen. Set "maxmemory-policy noeviction" in its configuration, or use another server.`,
      );
    }
    // A write finds a server that is full, read-only or closed to this user.
    await redis.eval("return redis.call('set', KEYS[1], '', 'PX', 1)", 1, `${PREFIX}:probe`);
    await redis.time();
  });
}

/** A connection that is subscribed to the channel of the coordinator or worker `id`. */
export async function listen(address: RedisAddress, timeouts: Timeouts, id: string): Promise<Redis> {
  const subscribe = (redis: Redis): Promise<unknown> => redis.subscribe(channelOf(id));
  const redis = await connect(address, timeouts, { autoResubscribe: false }, subscribe);
  // A subscriber awaits no reply, so it would never notice a stalled connection. Subscribing again serves as a ping.
  const renew = (): void => void subscribe(redis).catch(() => {});
  const timer = setInterval(renew, quietMs(timeouts)).unref();
  return redis.on('ready', renew).on('end', () => clearInterval(timer));
}

/** Sends a pipeline, and throws the first error among its replies. */
export async function execute(pipeline: ChainableCommander): Promise<unknown[]> {
  return ((await pipeline.exec()) ?? []).map(([error, result]) => {
    if (error) throw error;
    return result;
  });
}

/** Completes "Redis ...", for a command that failed. */
export function describeFailure(redis: Redis, error: unknown): string {
  // The status follows a moment after the socket has closed.
  if (redis.status !== 'ready' || !redis.stream.writable) return 'is out of reach';
  return /\bOOM\b/.test(messageOf(error)) ? 'is out of memory' : `fails with "${messageOf(error)}"`;
}
