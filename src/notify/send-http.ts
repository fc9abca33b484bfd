import type { IncomingMessage } from 'node:http';
import { type HttpRequest, jsonObject } from '../api/receivers/request.js';
import type { Clock } from '../utils/clock.js';
import { SECOND } from '../utils/duration.js';
import { httpRequest } from '../utils/http-client.js';
import { fieldsOf } from '../utils/merge-patch.js';
import { ProxyError, proxyFor, type ProxyVariables, requestThrough } from '../utils/proxy.js';
import { readBounded } from '../utils/read-bounded.js';
import type { Failure, SendOptions } from './attempt.js';
import { networkFailure } from './network-failure.js';

const MAX_REPLY_BYTES = 64 * 1024;

interface HttpSendOptions extends SendOptions {
  readonly clock: Clock;
  readonly variables: ProxyVariables;
}

function open(
  { method, url, headers, body }: HttpRequest,
  { variables, signal, ca }: HttpSendOptions,
): Promise<IncomingMessage> {
  const target = new URL(url);
  const proxy = proxyFor(target, variables);
  // No pool: messages are rare, and a kept connection would more often be found dead than be of use.
  const options = { method, headers, body, ca, signal };
  return proxy ? requestThrough(proxy, target, options) : httpRequest(target, options);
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

function failureIn(request: HttpRequest, response: IncomingMessage, body: string, now: number): Failure | undefined {
  const status = request.statusIn?.(body) ?? response.statusCode ?? 0;
  const refusal = request.refusal?.(body);
  if (status >= 200 && status < 300 && !refusal) return undefined;
  const problem = `the receiver answered ${status}${refusal ? ` (${refusal})` : ''}${advice(status)}`;
  const retry = status >= 500 || status === 429 || status === 408;
  return { problem, retry, retryAfterMs: retry ? retryAfterMs(response, body, now) : undefined };
}

export async function sendHttp(request: HttpRequest, options: HttpSendOptions): Promise<Failure | undefined> {
  let response: IncomingMessage;
  try {
    response = await open(request, options);
  } catch (error) {
    return error instanceof ProxyError ? { problem: error.message, retry: true } : networkFailure(error);
  }
  // The message has arrived, so a body that breaks off or never ends is no reason to send again.
  const body = await readBounded(response, MAX_REPLY_BYTES).then(String, () => '');
  return failureIn(request, response, body, options.clock.now());
}
