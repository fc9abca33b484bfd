import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

/** Passes each connection to `from` on to `to`. Both are `{host, port}` or `{path}`. */
export async function relay(from, to, signal) {
  const server = createServer((socket) => pipeline(socket, connect(to), socket, () => undefined));
  await once(server.listen({ ...from, signal }), 'listening');
}
