import { createServer, type Server } from 'node:http';
import { messageOf, UserError } from './errors.js';

export interface BindAddress {
  /** Undefined: every address. */
  readonly host?: string;
  readonly port: number;
}

export interface Reply {
  readonly status?: number;
  readonly contentType?: string;
  readonly body: string;
}

type Routes = Readonly<Record<string, () => Reply | Promise<Reply>>>;

/** Reads `:8080`, `127.0.0.1:8080` or `[::1]:8080`. */
export function parseBindAddress(text: string): BindAddress | undefined {
  const match = /^(?:\[([0-9a-fA-F:.]+)\]|([\w.-]*)):(\d{1,5})$/.exec(text);
  if (!match || Number(match[3]) > 65_535) return undefined;
  return { host: match[1] ?? (match[2] || undefined), port: Number(match[3]) };
}

/** Listens until the signal aborts. `flag` is named if the address cannot be had. */
export async function listen(server: Server, address: BindAddress, flag: string, signal: AbortSignal): Promise<void> {
  await new Promise<void>((resolve, reject) => {
    server.on('error', (cause) => {
      reject(new UserError(`cannot listen on ${flag}: ${messageOf(cause)}. Choose another address, or 0 for none.`));
    });
    server.listen(address.port, address.host, resolve);
  });
  const close = (): void => {
    server.close();
    server.closeAllConnections();
  };
  if (signal.aborted) close();
  else signal.addEventListener('abort', close, { once: true });
}

async function answer(routes: Routes, path: string): Promise<Reply> {
  const route = Object.hasOwn(routes, path) ? routes[path] : undefined;
  if (!route) return { status: 404, body: 'not found\n' };
  try {
    return await route();
  } catch (error) {
    return { status: 500, body: `${messageOf(error)}\n` };
  }
}

/** A server for read-only endpoints such as metrics and probes. */
export function routeServer(routes: Routes): Server {
  return createServer({ requestTimeout: 10_000, headersTimeout: 10_000 }, (request, response) => {
    void answer(routes, request.url?.split('?')[0] ?? '').then(({ status = 200, contentType, body }) => {
      response.writeHead(status, { 'content-type': contentType ?? 'text/plain; charset=utf-8' }).end(body);
    });
  });
}
