import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { hostname } from 'node:os';
import { InputError, messageOf } from '../../support/errors.ts';

export interface Listening {
  /** The address to bind. */
  readonly address: string;
  readonly port: number;
  /** The name by which workers reach it, as a URL spells it. */
  readonly host: string;
}

const isLoopback = (address: string): boolean => /^(127\.|::1$|localhost$)/.test(address);

/** Checks what `--listen` was given, HOST or HOST:PORT, and finds a free port if it names none. */
export async function listeningOn(given: string, say: (message: string) => void): Promise<Listening> {
  const [, bracketed, plain, digits = '0'] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(given) ?? [];
  const name = bracketed ?? plain ?? given;
  try {
    const { address } = await lookup(name);
    const trial = createServer().listen(Number(digits), address);
    await once(trial, 'listening');
    const { port } = trial.address() as AddressInfo;
    await once(trial.close(), 'close');
    if (isLoopback(address) && !isLoopback(name))
      say(`Warning: ${name} is ${address} here, which other machines cannot reach. For them, give --listen 0.0.0.0.`);
    const host = address === '0.0.0.0' || address === '::' ? hostname() : name;
    return { address, port, host: host.includes(':') ? `[${host}]` : host };
  } catch (error) {
    throw new InputError(
      `Cannot listen on "${given}": ${messageOf(error)}. Give --listen a name or address of this machine, with :PORT only for a free port.`,
    );
  }
}
