import { once } from 'node:events';
import http, { type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { LOOPBACK } from '../../src/lab/ports.js';

interface Received {
  readonly method: string;
  /** With the query. */
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

/** A web server on loopback that stands in for a chat service, and keeps what it is sent. */
export class Receiver {
  readonly requests: Received[] = [];
  /** One that never ends the response makes the receiver hang. */
  answer: (response: ServerResponse, request: Received) => void = (response) => response.end('ok');
  readonly #server: http.Server;
  readonly #scheme: string;

  static async start(tls?: { readonly key: string; readonly cert: string }): Promise<Receiver> {
    const receiver = new Receiver(tls);
    await once(receiver.#server.listen(0, LOOPBACK), 'listening');
    return receiver;
  }

  private constructor(tls: https.ServerOptions | undefined) {
    const take = (request: IncomingMessage, response: ServerResponse): void => {
      const { method = '', url: path = '', headers } = request;
      text(request).then(
        (body) => {
          const received = { method, path, headers, body };
          this.requests.push(received);
          this.answer(response, received);
        },
        () => response.destroy(),
      );
    };
    this.#server = tls ? https.createServer(tls, take) : http.createServer(take);
    this.#scheme = tls ? 'https' : 'http';
  }

  /** With the port. */
  get host(): string {
    return `${LOOPBACK}:${(this.#server.address() as AddressInfo).port}`;
  }

  get url(): string {
    return `${this.#scheme}://${this.host}`;
  }

  async stop(): Promise<void> {
    this.#server.close().closeAllConnections();
    await once(this.#server, 'close');
  }
}
