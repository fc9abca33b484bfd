import { createHash } from 'node:crypto';
import { createServer } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { codeOf } from '../utils/errors.js';

export type Unlock = () => void;

// Node versions differ in how they pad a shorter address, and would then miss each other's locks.
const SOCKET_ADDRESS_BYTES = 108;

/**
 * A lock shared by all processes of this machine; undefined if it is taken. It is an abstract Unix socket, which the
 * kernel frees when its holder dies, so no lock is ever stale.
 */
export function tryLock(name: string): Promise<Unlock | undefined> {
  const address = `\0rekindle-lab-${createHash('sha256').update(name).digest('hex')}`.padEnd(SOCKET_ADDRESS_BYTES, '-');
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy()).unref();
    server.on('error', (error) => (codeOf(error) === 'EADDRINUSE' ? resolve(undefined) : reject(error)));
    server.listen(address, () => resolve(() => server.close()));
  });
}

export async function withLock<T>(name: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  let unlock;
  while (!(unlock = await tryLock(name))) await delay(200, undefined, { signal });
  try {
    return await work();
  } finally {
    unlock();
  }
}
