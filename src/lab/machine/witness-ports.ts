import { createSocket, type RemoteInfo, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { untilAborted } from '../../utils/abort.js';
import { LOOPBACK } from '../ports.js';
import type { Workspace } from '../workspace.js';

/**
 * The witness ports of one lab. An agent has a loopback address of its own, and tells the others to
 * use a relay on the same port of `LOOPBACK`, so that it can be cut off from them.
 */
export class WitnessPorts {
  readonly #workspace: Workspace;
  readonly #isCut = new Map<string, () => boolean>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Gives the agent's flags. While `isCut` holds, nothing passes from or to that agent. */
  async add(isCut: () => boolean): Promise<string[]> {
    const port = await this.#workspace.ports.reserve();
    const number = this.#isCut.size;
    const address = `127.1.${number >> 7}.${(number & 127) + 1}`;
    this.#isCut.set(address, isCut);
    const front = this.#socket();
    await once(front.bind(port, LOOPBACK), 'listening');
    const backs = new Map<string, Socket>();
    const isOpen = (from: RemoteInfo): boolean => !isCut() && !this.#isCut.get(from.address)?.();
    front.on('message', (question, from) => {
      if (!isOpen(from)) return;
      const key = `${from.address}:${from.port}`;
      const reply = (answer: Buffer): void => {
        if (isOpen(from)) front.send(answer, from.port, from.address);
      };
      const back = backs.get(key) ?? this.#socket().on('message', reply).bind(0, LOOPBACK);
      backs.set(key, back);
      back.send(question, port, address);
    });
    return ['--witness-bind-address', `${address}:${port}`, '--witness-advertise-address', LOOPBACK];
  }

  #socket(): Socket {
    const socket = createSocket('udp4').on('error', () => undefined);
    void untilAborted(this.#workspace.signal).then(() => socket.close());
    return socket;
  }
}
