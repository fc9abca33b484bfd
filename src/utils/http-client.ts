import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import type { SecureContext } from 'node:tls';
import { SECOND } from './duration.js';
import { codeOf } from './errors.js';
import { checkServerIdentity } from './server-identity.js';

const TCP_KEEP_ALIVE_MS = 10 * SECOND;

export type TlsOptions = Pick<
  RequestOptions,
  'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized' | 'checkServerIdentity'
>;

export interface HttpOptions extends TlsOptions {
  /** In place of `ca`, `cert` and `key`, which are parsed anew for each connection. */
  readonly secureContext?: SecureContext;
  /** GET if unset. */
  readonly method?: string;
  /** Sent as it is, in place of the URL's path and query. */
  readonly path?: string;
  /** Names are in lower case. */
  readonly headers?: Readonly<Record<string, string | string[]>>;
  readonly body?: string;
  /** A connection pool or a proxy. Unset: a connection for this request alone. */
  readonly agent?: RequestOptions['agent'];
  /** The caller's time-out. It also ends the body of the reply. */
  readonly signal: AbortSignal;
  /** Called when a new TLS connection is up, which may be long after the call. If it throws, nothing is sent. */
  readonly beforeSending?: () => void;
}

/** The server had closed a pooled connection. The request may have arrived all the same. */
export class StaleConnectionError extends Error {}

/** Keeps connections to the server open between requests. It opens as many as there are requests at once. */
export function connectionPool(server: URL, limits: { maxIdle: number; idleMs: number }): http.Agent {
  const { Agent } = server.protocol === 'http:' ? http : https;
  return new Agent({
    keepAlive: true,
    keepAliveMsecs: TCP_KEEP_ALIVE_MS,
    maxFreeSockets: limits.maxIdle,
    timeout: limits.idleMs,
    // On the pool, because Node.js keeps no connection for a request that brings a check of its own.
    checkServerIdentity,
  });
}

/**
 * Sends one request, once, and resolves with the head of the reply. Read its body with `readBounded`.
 * A redirect is a reply like any other, so credentials reach no server but this one.
 */
export function httpRequest(
  url: URL,
  { body, signal, beforeSending, ...options }: HttpOptions,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const length = body === undefined ? undefined : { 'content-length': Buffer.byteLength(body) };
    const request = (url.protocol === 'http:' ? http : https).request(url, {
      ...(!options.agent && { checkServerIdentity }),
      ...options,
      agent: options.agent ?? false,
      headers: { 'user-agent': 'rekindle', ...options.headers, ...length },
    });
    let response: IncomingMessage | undefined;
    const abandon = (): void => {
      // After a whole reply the socket is back in the pool, and may already serve another request.
      if (response?.readableEnded) return;
      const error = new Error('the request was abandoned');
      request.destroy(error);
      // A request that still waits for a proxy has no socket, and would report nothing.
      reject(error);
    };
    signal.addEventListener('abort', abandon);
    request.on('close', () => signal.removeEventListener('abort', abandon));
    request.on('socket', (socket) => socket.setKeepAlive(true, TCP_KEEP_ALIVE_MS));
    request.on('response', (head) => resolve((response = head)));
    request.on('error', (cause) => {
      const isStale = request.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(codeOf(cause) ?? '');
      reject(isStale ? new StaleConnectionError(cause.message, { cause }) : cause);
    });
    const send = (): void => {
      try {
        beforeSending?.();
        request.end(body);
      } catch (cause) {
        request.destroy(new Error('the request was called off', { cause }));
      }
    };
    if (beforeSending) request.on('socket', (socket) => socket.once('secureConnect', send));
    else request.end(body);
  });
}

/** Whether an error's code says that the server's certificate was refused. */
export function isCertificateCode(code: string): boolean {
  return /CERT|SIGNATURE|ISSUER/.test(code);
}
