import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

export type Address = { readonly host: string; readonly port: number } | { readonly path: string };

/** Passes each connection to `from` on to `to`. */
export async function relay(from: Address, to: Address, signal?: AbortSignal): Promise<void> {
  const server = createServer({ noDelay: true }, (socket) => {
    pipeline(socket, connect(to).setNoDelay(), socket, () => undefined);
  });
  await once(server.listen({ ...from, signal }), 'listening');
}
