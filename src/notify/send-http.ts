import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { connect } from 'node:tls';
import { type HttpRequest, jsonObject } from '../api/receivers/request.js';
import { hostOf } from '../api/receivers/service-url.js';
import type { Clock } from '../utils/clock.js';
import { SECOND } from '../utils/duration.js';
import { fieldsOf } from '../utils/merge-patch.js';
import type { Failure, SendOptions } from './attempt.js';
import { networkFailure } from './network-failure.js';
import { ProxyError, proxyFor, type ProxyVariables, tunnel } from './proxy.js';

const MAX_REPLY_BYTES = 64 * 1024;

interface HttpOptions extends SendOptions {
  readonly clock: Clock;
  readonly variables: ProxyVariables;
}

async function route(target: URL, { variables, signal, ca }: HttpOptions): Promise<https.RequestOptions> {
  const proxy = proxyFor(target, variables);
  if (!proxy) return { ca };
  const socket = await tunnel(proxy, target, signal);
  const host = hostOf(target);
  const servername = isIP(host) ? undefined : host;
  return { defaultPort: 443, createConnection: () => connect({ socket, host, servername, ca }) };
}

async function open({ method, url, headers, body }: HttpRequest, options: HttpOptions): Promise<IncomingMessage> {
  const target = new URL(url);
  // Messages are rare, and a kept connection would more often be found dead than be of use.
  const framing = { 'content-length': Buffer.byteLength(body), connection: 'close' };
  const request = (target.protocol === 'https:' ? https : http).request(target, {
    ...(await route(target, options)),
    method,
    signal: options.signal,
    headers: { 'user-agent': 'rekindle', ...headers, ...framing },
  });
  return new Promise((resolve, reject) => request.on('response', resolve).on('error', reject).end(body));
}

/** As much as arrives. The status has decided already, so a body that breaks off is no reason to send again. */
async function startOfBody(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of response as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_REPLY_BYTES) break;
    }
  } catch {
    response.destroy();
  }
  return Buffer.concat(chunks).toString();
}

/** `Retry-After` holds seconds or a date. Telegram puts the seconds in its reply. */
function retryAfterMs({ headers }: IncomingMessage, body: string, now: number): number | undefined {
  const inBody = fieldsOf(jsonObject(body)?.parameters).retry_after;
  const value = headers['retry-after'] ?? (typeof inBody === 'number' ? String(inBody) : '');
  const ms = /^\d+(\.\d+)?$/.test(value) ? Number(value) * SECOND : Date.parse(value) - now;
  return ms > 0 ? ms : undefined;
}

function advice(status: number): string {
  if (status >= 300 && status < 400) return '; redirects are not followed, so use the final URL';
  return [401, 403, 404, 410].includes(status) ? '; check the URL and its token' : '';
}

export async function sendHttp(request: HttpRequest, options: HttpOptions): Promise<Failure | undefined> {
  let response: IncomingMessage;
  try {
    response = await open(request, options);
  } catch (error) {
    return error instanceof ProxyError ? { problem: error.message, retry: true } : networkFailure(error);
  }
  const status = response.statusCode ?? 0;
  const body = await startOfBody(response);
  const refusal = request.refusal?.(body);
  if (status >= 200 && status < 300 && !refusal) return undefined;
  const problem = `the receiver answered ${status}${refusal ? ` (${refusal})` : ''}${advice(status)}`;
  const retry = status >= 500 || status === 429 || status === 408;
  return { problem, retry, retryAfterMs: retry ? retryAfterMs(response, body, options.clock.now()) : undefined };
}
