import { isIP } from 'node:net';
import type { RedisOptions } from 'ioredis';
import { InputError } from '../../support/errors.ts';

export interface RedisAddress {
  readonly options: Pick<RedisOptions, 'host' | 'port' | 'path' | 'db' | 'username' | 'password' | 'tls'>;
  /** The URL without its password, for messages. */
  readonly shown: string;
}

// Never quotes the URL: where it does not parse, there is no telling which part is the password.
const MALFORMED =
  'The Redis URL is not valid. Write redis://[:PASSWORD@]HOST[:PORT][/DB], rediss://... for TLS, or ' +
  'unix:///PATH[?password=PASSWORD], and percent-encode any / ? # @ or % in the password.';

function parse(text: string): RedisAddress | undefined {
  const url = new URL(text);
  const query = url.searchParams;
  const credentials = {
    username: decodeURIComponent(url.username) || query.get('username') || undefined,
    password: decodeURIComponent(url.password) || query.get('password') || undefined,
  };
  if (url.hash) return undefined;
  if (url.protocol === 'unix:') {
    const path = decodeURIComponent(url.pathname);
    if (url.host || !path.startsWith('/')) return undefined;
    return { options: { path, db: Number(query.get('db') ?? 0), ...credentials }, shown: `unix://${url.pathname}` };
  }
  if (!['redis:', 'rediss:'].includes(url.protocol) || !url.hostname) return undefined;
  if (!/^(\/\d*)?$/.test(url.pathname) || url.search.includes('@')) return undefined;
  const host = url.hostname.replace(/^\[|\]$/g, '');
  return {
    options: {
      host,
      port: Number(url.port || 6379),
      db: Number(url.pathname.slice(1) || query.get('db') || 0),
      ...credentials,
      // Hosted servers pick their certificate by the name, which Node does not send unless it is told to.
      ...(url.protocol === 'rediss:' && { tls: isIP(host) ? {} : { servername: host } }),
    },
    shown: `${url.protocol}//${url.host}${url.pathname}`,
  };
}

export function parseRedisUrl(text: string): RedisAddress {
  let address: RedisAddress | undefined;
  try {
    address = parse(text);
  } catch {
    // Node's own error quotes the URL, password included.
  }
  if (address === undefined || !Number.isInteger(address.options.db)) throw new InputError(MALFORMED);
  return address;
}
