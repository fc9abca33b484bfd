import type { Agent, IncomingMessage } from 'node:http';
import type { Clock } from '../utils/clock.js';
import { SECOND } from '../utils/duration.js';
import { messageOf } from '../utils/errors.js';
import { connectionPool, httpRequest, StaleConnectionError } from '../utils/http-client.js';
import { readBounded, TooLargeError } from '../utils/read-bounded.js';
import type { Connection, Credentials } from './connection.js';

export interface HttpRequest {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly body?: unknown;
  /** Default: plain JSON. */
  readonly accept?: string;
}

const CREDENTIALS_LIFE_MS = 30 * SECOND;
const MAX_REPLY_MIB = 128;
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
  try {
    return (await readBounded(chunksOf(response), MAX_REPLY_MIB * 2 ** 20)).toString();
  } catch (cause) {
    if (!(cause instanceof TooLargeError)) throw cause;
    throw new Error(`the reply of the API server is larger than ${MAX_REPLY_MIB} MiB`, { cause });
  }
}

/** Authenticated HTTP over kept-alive connections. */
export class Transport {
  readonly #connection: Connection;
  readonly #clock: Clock;
  readonly #userAgent: string;
  readonly #pool: Agent;
  #credentials?: { readonly value: Promise<Credentials>; readonly readAt: number };

  constructor(connection: Connection, clock: Clock, userAgent: string) {
    this.#connection = connection;
    this.#clock = clock;
    this.#userAgent = userAgent;
    // It has no cap on sockets: callers bound their own work, and a Lease renewal must never queue behind it.
    this.#pool = connectionPool(connection.server, { maxIdle: MAX_IDLE_CONNECTIONS, idleMs: IDLE_CONNECTION_MS });
  }

  /** Resolves with the head of the reply. The signal also ends its body. */
  async open(request: HttpRequest, signal: AbortSignal): Promise<IncomingMessage> {
    signal.throwIfAborted();
    const credentials = await this.#currentCredentials(signal);
    const { server, sendThroughProxy, onRefused } = this.#connection;
    const send = sendThroughProxy ?? ((options) => httpRequest(server, { ...options, agent: this.#pool }));
    const body = request.body === undefined ? undefined : JSON.stringify(request.body);
    const contentType = request.method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    signal.throwIfAborted();
    try {
      const response = await send({
        ...credentials,
        method: request.method,
        path: server.pathname.replace(/\/$/, '') + request.path,
        headers: {
          ...credentials.headers,
          accept: request.accept ?? 'application/json',
          'user-agent': this.#userAgent,
          ...(body && { 'content-type': contentType }),
        },
        body,
        signal,
      });
      if (response.statusCode === 401) {
        this.#credentials = undefined;
        onRefused?.(credentials);
      }
      return response;
    } catch (cause) {
      if (cause instanceof StaleConnectionError) {
        this.dropIdleConnections();
        // Only a read is sent again: a write may have arrived.
        if (request.method === 'GET' && !signal.aborted) return this.open(request, signal);
      }
      const way = sendThroughProxy ? ' through its proxy' : '';
      throw new Error(`cannot reach the API server at ${server.origin}${way}: ${messageOf(cause)}`, { cause });
    }
  }

  dropIdleConnections(): void {
    for (const socket of Object.values(this.#pool.freeSockets).flat()) socket?.destroy();
  }

  close(): void {
    this.#pool.destroy();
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
      const giveUp = (): void => reject(new Error('no credentials were available in time'));
      signal.addEventListener('abort', giveUp);
      value.finally(() => signal.removeEventListener('abort', giveUp)).then(resolve, reject);
    });
  }
}
