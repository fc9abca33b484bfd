import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer, type Server, type Socket } from 'node:net';

interface Tunnel {
  readonly url: string;
  /** The `host:port` that each client asked for. */
  readonly asked: readonly string[];
  close(): void;
}

function join(client: Socket, port: number, greeting: string | Buffer) {
  const onward = connect(port, '127.0.0.1').on('error', () => client.destroy());
  client.on('error', () => onward.destroy()).write(greeting);
  client.pipe(onward).pipe(client);
}

async function listening(server: Server, scheme: string, asked: string[]): Promise<Tunnel> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `${scheme}://127.0.0.1:${server.address().port}`, asked, close: () => server.close() };
}

/** An HTTP proxy that leads every name to this local port. */
export function httpTunnel(port: number): Promise<Tunnel> {
  const asked: string[] = [];
  const server = createHttpServer().on('connect', ({ url }, client) => {
    asked.push(url);
    join(client, port, 'HTTP/1.1 200 OK\r\n\r\n');
  });
  return listening(server, 'http', asked);
}

/** The same as a SOCKS 5 proxy, for clients that leave it to resolve the name. */
export function socksTunnel(port: number): Promise<Tunnel> {
  const asked: string[] = [];
  const server = createServer(async (client) => {
    await once(client, 'data');
    client.write(Buffer.from([5, 0]));
    const [request] = await once(client, 'data');
    asked.push(`${request.subarray(5, -2)}:${request.readUInt16BE(request.length - 2)}`);
    join(client, port, Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
  });
  return listening(server, 'socks5', asked);
}
