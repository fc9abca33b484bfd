import { createSocket, type RemoteInfo, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { untilAborted } from '../../utils/abort.js';
import { LOOPBACK } from '../ports.js';
import type { Workspace } from '../workspace.js';

/** An agent listens here, and tells the others to use the same port of `LOOPBACK`. */
const BEHIND = '127.0.0.2';

/** The witness ports of one lab. Each is a relay, so that a machine can be cut off from the others. */
export class WitnessPorts {
  readonly #workspace: Workspace;
  readonly #isCut = new Map<number, () => boolean>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Gives the agent's flags. While `isCut` holds, nothing passes from or to that agent. */
  async add(isCut: () => boolean): Promise<string[]> {
    const port = await this.#workspace.ports.reserve();
    this.#isCut.set(port, isCut);
    const front = this.#socket();
    await once(front.bind(port, LOOPBACK), 'listening');
    const backs = new Map<string, Socket>();
    const isOpen = (from: RemoteInfo): boolean => !isCut() && !this.#isCut.get(from.port)?.();
    front.on('message', (question, from) => {
      if (!isOpen(from)) return;
      const key = `${from.address}:${from.port}`;
      const reply = (answer: Buffer): void => {
        if (isOpen(from)) front.send(answer, from.port, from.address);
      };
      const back = backs.get(key) ?? this.#socket().on('message', reply).bind(0, LOOPBACK);
      backs.set(key, back);
      back.send(question, port, BEHIND);
    });
    return ['--witness-bind-address', `${BEHIND}:${port}`, '--witness-advertise-address', LOOPBACK];
  }

  #socket(): Socket {
    const socket = createSocket('udp4').on('error', () => undefined);
    void untilAborted(this.#workspace.signal).then(() => socket.close());
    return socket;
  }
}
