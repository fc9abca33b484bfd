import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import type { Clock } from '../utils/clock.js';
import { SECOND } from '../utils/duration.js';
import { codeOf, messageOf } from '../utils/errors.js';
import type { Connection, Credentials } from './connection.js';

export interface HttpRequest {
  readonly method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly body?: unknown;
}

const CREDENTIALS_LIFE_MS = 30 * SECOND;
const MAX_REPLY_BYTES = 128 * 2 ** 20;
// Below the minute after which common load balancers drop an idle connection: a write that meets that is not repeated.
const IDLE_CONNECTION_MS = 50 * SECOND;
export const MAX_IDLE_CONNECTIONS = 64;

export async function* chunksOf(response: IncomingMessage): AsyncGenerator<Buffer> {
  try {
    yield* response as AsyncIterable<Buffer>;
  } catch (cause) {
    throw new Error('the connection to the API server broke in the middle of a reply', { cause });
  }
}

export async function readBody(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunksOf(response)) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw new Error('the reply of the API server is larger than 128 MiB');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size).toString();
}

/** Authenticated HTTP over kept-alive connections. */
export class Transport {
  readonly #connection: Connection;
  readonly #clock: Clock;
  readonly #userAgent: string;
  readonly #protocol: typeof http | typeof https;
  readonly #agent: http.Agent;
  #credentials?: { readonly value: Promise<Credentials>; readonly readAt: number };

  constructor(connection: Connection, clock: Clock, userAgent: string) {
    this.#connection = connection;
    this.#clock = clock;
    this.#userAgent = userAgent;
    this.#protocol = connection.server.protocol === 'http:' ? http : https;
    // No cap on sockets: callers bound their own work, and a Lease renewal must never queue behind it.
    this.#agent = new this.#protocol.Agent({
      keepAlive: true,
      keepAliveMsecs: 10 * SECOND,
      maxFreeSockets: MAX_IDLE_CONNECTIONS,
      timeout: IDLE_CONNECTION_MS,
    });
  }

  /** Resolves with the head of the reply. The signal also ends its body. */
  async open(request: HttpRequest, signal: AbortSignal): Promise<IncomingMessage> {
    signal.throwIfAborted();
    const credentials = await this.#currentCredentials(signal);
    const { server } = this.#connection;
    const body = request.body === undefined ? undefined : Buffer.from(JSON.stringify(request.body));
    const contentType = request.method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const outgoing = this.#protocol.request(server, {
        ...credentials,
        agent: credentials.agent ?? this.#agent,
        method: request.method,
        path: server.pathname.replace(/\/$/, '') + request.path,
        headers: {
          ...credentials.headers,
          accept: 'application/json',
          'user-agent': this.#userAgent,
          ...(body && { 'content-type': contentType, 'content-length': body.length }),
        },
      });
      let incoming: IncomingMessage | undefined;
      signal.addEventListener('abort', () => {
        // After a whole reply the socket is back in the pool, and may already serve another request.
        if (!incoming?.readableEnded) outgoing.destroy(new Error('the request was abandoned'));
      });
      outgoing.on('socket', (socket) => socket.setKeepAlive(true, 10 * SECOND));
      outgoing.on('response', (response) => {
        incoming = response;
        if (response.statusCode === 401) this.#credentials = undefined;
        resolve(response);
      });
      outgoing.on('error', (cause) => {
        const stale = !incoming && outgoing.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(codeOf(cause) ?? '');
        if (stale) this.dropIdleConnections();
        // Only a read is sent again: a write may have arrived.
        if (stale && request.method === 'GET' && !signal.aborted) resolve(this.open(request, signal));
        else reject(new Error(`cannot reach the API server at ${server.origin}: ${messageOf(cause)}`, { cause }));
      });
      outgoing.end(body);
    });
  }

  dropIdleConnections(): void {
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
  }

  close(): void {
    this.#agent.destroy();
  }

  #currentCredentials(signal: AbortSignal): Promise<Credentials> {
    const now = this.#clock.monotonic();
    if (!this.#credentials || now - this.#credentials.readAt > CREDENTIALS_LIFE_MS) {
      this.#credentials = { value: this.#connection.credentials(), readAt: now };
      this.#credentials.value.catch(() => (this.#credentials = undefined));
    }
    const { value } = this.#credentials;
    return new Promise((resolve, reject) => {
      // A credential plugin can hang, and the caller's time-out must still hold.
      signal.addEventListener('abort', () => reject(new Error('no credentials were available in time')));
      value.then(resolve, reject);
    });
  }
}
