import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { createServer } from 'node:net';
import { tryLock, type Unlock } from './locks.js';

export const LOOPBACK = '127.0.0.1';

// Below the range from which Linux picks source ports, so that no client takes a port while its server restarts.
const [FIRST_PORT, LAST_PORT] = [20_000, 32_000];

function isFreeForTcp(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().on('error', () => resolve(false));
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
  });
}

function isFreeForUdp(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createSocket('udp4').on('error', () => socket.close(() => resolve(false)));
    socket.bind(port, LOOPBACK, () => socket.close(() => resolve(true)));
  });
}

/** Hands out free loopback ports, and keeps every other lab on this machine away from them until `release`. */
export class Ports {
  readonly #unlocks: Unlock[] = [];

  async reserve(): Promise<number> {
    for (let attempt = 0; attempt < 1000; attempt++) {
      const port = randomInt(FIRST_PORT, LAST_PORT);
      const unlock = await tryLock(`port ${port}`);
      if (!unlock) continue;
      this.#unlocks.push(unlock);
      if ((await isFreeForTcp(port)) && (await isFreeForUdp(port))) return port;
    }
    throw new Error(`no free port between ${FIRST_PORT} and ${LAST_PORT} on ${LOOPBACK}`);
  }

  release(): void {
    for (const unlock of this.#unlocks.splice(0)) unlock();
  }
}
