import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { Redis } from 'ioredis';
import { onTestFinished } from 'vitest';
import { until } from './croupier.ts';

/** A server on a free loopback port that accepts connections and never answers. */
export async function silentServer() {
  const sockets = [];
  const server = createServer((socket) => sockets.push(socket.on('error', () => {})));
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  const close = () => {
    for (const socket of sockets) socket.destroy();
    return new Promise((closed) => server.close(closed));
  };
  return { port: server.address().port, close };
}

export async function freePort() {
  const { port, close } = await silentServer();
  await close();
  return port;
}

/** A real Redis of the test's own, on a socket in its sandbox and, if asked, on a loopback port. */
export async function startRedis(box, { port = 0, password } = {}) {
  const socket = box.path('redis.sock');
  const settings = {
    port,
    bind: '127.0.0.1',
    unixsocket: socket,
    save: '',
    ...(password && { requirepass: password }),
  };
  const server = box.spawn(
    'redis-server',
    Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]),
  );
  await until(() => existsSync(socket), 'Redis listens');
  const client = new Redis({ path: socket, password }).on('error', () => {});
  onTestFinished(() => client.disconnect());
  await client.ping();
  return { url: `unix://${socket}`, client, server };
}
