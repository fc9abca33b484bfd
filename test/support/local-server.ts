import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { text } from 'node:stream/consumers';

interface Exchange {
  readonly request: IncomingMessage;
  readonly url: URL;
  readonly body: string;
  readonly response: ServerResponse;
  reply(status: number, body: unknown, headers?: Record<string, string>): void;
}

/** An HTTP server on loopback that answers nothing by itself: the test takes each request with `next`. */
export async function localServer() {
  const exchanges: Exchange[] = [];
  const sockets: Socket[] = [];
  const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
    const reply: Exchange['reply'] = (status, body, headers) =>
      void response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
    const body = await text(request).catch(() => '');
    exchanges.push({ request, url: new URL(request.url!, 'http://server'), body, response, reply });
    server.emit('exchange');
  });
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  let taken = 0;
  return {
    url: new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`),
    exchanges,
    sockets,
    async next(): Promise<Exchange> {
      while (taken >= exchanges.length) await once(server, 'exchange');
      return exchanges[taken++];
    },
    async close(): Promise<void> {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
