import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { untilAborted } from '../../utils/abort.js';
import { LOOPBACK } from '../ports.js';

/** Gives the port. The server and its connections end with the signal. */
async function serve(signal: AbortSignal, accept: (socket: Socket) => void, host = LOOPBACK): Promise<number> {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket)));
    accept(socket);
  });
  // Given the signal, `listen` would never answer after an early abort.
  await once(server.listen({ host, port: 0 }), 'listening');
  const { port } = server.address() as AddressInfo;
  void untilAborted(signal).then(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return port;
}

/** A machine's network cable: a proxy to the API server that can be cut. */
export class Cable {
  readonly #sockets = new Set<Socket>();
  #isCut = false;

  get isCut(): boolean {
    return this.#isCut;
  }

  /** Gives the port that leads to `targetPort`. Both are on `host`. */
  listen(targetPort: number, signal: AbortSignal, host = LOOPBACK): Promise<number> {
    const accept = (near: Socket): void => {
      if (this.#isCut) {
        near.destroy();
        return;
      }
      const far = connect({ port: targetPort, host, noDelay: true });
      far.on('error', () => near.destroy());
      near.on('close', () => {
        far.destroy();
        this.#sockets.delete(near);
      });
      this.#sockets.add(near);
      near.pipe(far).pipe(near);
    };
    return serve(signal, accept, host);
  }

  cut(): void {
    this.#isCut = true;
    for (const socket of this.#sockets) socket.destroy();
  }

  mend(): void {
    this.#isCut = false;
  }
}

/** How a fake program ends. With `hang` it never does. */
export type Outcome = { readonly code?: number; readonly output?: string } | 'hang';

export type FakeProgram = (args: readonly string[]) => Outcome | Promise<Outcome>;

/** Gives the text of a script that does nothing but pass its arguments to `program` and end as that says. */
export async function fakeProgramScript(program: FakeProgram, signal: AbortSignal): Promise<string> {
  const port = await serve(signal, (socket) => {
    const answer = async (line: string): Promise<void> => {
      const outcome = await program(line.split('\t').filter(Boolean));
      if (outcome !== 'hang') socket.end(`${outcome.code ?? 0} ${outcome.output ?? ''}\n`);
    };
    createInterface({ input: socket })
      .on('error', () => undefined)
      .once('line', (line) => void answer(line));
  });
  return `#!/usr/bin/env bash
exec 3<>/dev/tcp/${LOOPBACK}/${port} || exit 1
(IFS=$'\\t'; printf '%s\\n' "$*") >&3
read -r -d '' code output <&3
[[ -n $code ]] || exit 1
[[ -z $output ]] || printf '%s\\n' "$output"
exit "$code"
`;
}
