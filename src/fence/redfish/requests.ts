import { createSecureContext, type SecureContext } from 'node:tls';
import { z } from 'zod';
import { decodeText } from '../../utils/decode-text.js';
import { SECOND } from '../../utils/duration.js';
import { codeOf, messageOf } from '../../utils/errors.js';
import { httpRequest, isCertificateCode } from '../../utils/http-client.js';
import { readBounded, TooLargeError } from '../../utils/read-bounded.js';
import { type Call, RedfishError } from './call.js';

const MAX_REPLY_BYTES = 2 ** 20;
const MAX_READS = 10;
export const RETRY_AFTER_MS = 3 * SECOND;

/** With these an iDRAC or an iLO turns down for now what it will take a little later. */
const NOT_NOW = /SYS518|SWC0700|InvalidOperationForSystemState|ActionParameterValueConflict/;
const NOT_NOW_STATUSES = [409, 429, 503];

/** The BMC has said that it did nothing, and may be asked again. */
export class NotNowError extends RedfishError {}
/** The BMC broke down over the request, and may or may not have carried it out. */
class BrokenError extends RedfishError {}

const errorReply = z.object({
  error: z.object({
    message: z.string().optional(),
    '@Message.ExtendedInfo': z
      .array(z.object({ MessageId: z.string().optional(), Message: z.string().optional() }))
      .optional(),
  }),
});

function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(decodeText(body));
  } catch {
    return undefined;
  }
}

function explanationIn(body: Buffer): string {
  const { error } = errorReply.safeParse(parseJson(body)).data ?? {};
  const [detail] = error?.['@Message.ExtendedInfo'] ?? [];
  const words = [detail?.MessageId, detail?.Message ?? error?.message].filter(Boolean).join(': ');
  return words && ` (${words})`;
}

function refusal(request: string, status: number, body: Buffer, location = 'nowhere'): RedfishError {
  const answer = `${request} was answered with ${status}${explanationIn(body)}`;
  if (status === 401) return new RedfishError(`${answer}. Check --username and --password.`, 'LoginRefused');
  if (status === 403) return new RedfishError(`${answer}. Check the rights of the BMC's user.`, 'LoginRefused');
  if (status < 400)
    return new RedfishError(
      `${answer}, a redirect to ${location}. rekindle follows no redirect, so that the login reaches no other host.`,
    );
  if (NOT_NOW_STATUSES.includes(status) || NOT_NOW.test(body.toString())) return new NotNowError(answer);
  return status >= 500 ? new BrokenError(answer) : new RedfishError(answer);
}

function networkError(request: string, error: unknown): RedfishError {
  if (error instanceof TooLargeError) return new RedfishError(`the reply to ${request} was cut off: ${error.message}`);
  const code = codeOf(error) ?? messageOf(error);
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return new RedfishError("the BMC's certificate is for another name. Set --ip to a name that it lists.");
  }
  if (isCertificateCode(code)) {
    return new RedfishError(`the BMC's certificate was refused (${code}). Give its issuer in --ca-certificate.`);
  }
  if (/^(EPROTO|ERR_SSL_|HPE_)/.test(code)) return new RedfishError(`the port does not speak HTTPS (${code})`);
  if (code === 'ECONNRESET') return new BrokenError(`the BMC hung up on ${request}`, 'Unreachable');
  return new RedfishError(`the BMC cannot be reached (${code})`, 'Unreachable');
}

let lastContext: { readonly ca: string | undefined; readonly context: SecureContext } | undefined;

/** Making one costs as much as a request, and a fleet's BMCs mostly have the same issuer. */
function contextFor(ca: string | undefined): SecureContext {
  if (!lastContext || lastContext.ca !== ca) lastContext = { ca, context: createSecureContext({ ca }) };
  return lastContext.context;
}

/** Sends one request on a connection of its own, since BMCs drop those that are kept. */
async function send(call: Call, path: string, json?: object): Promise<Buffer> {
  const { origin, authorization, ca, isVerified } = call.settings;
  const url = URL.canParse(path, origin.href) ? new URL(path, origin) : undefined;
  if (url?.origin !== origin.origin) throw new RedfishError(`the BMC links to ${path}, which is not on the same host`);
  const method = json ? 'POST' : 'GET';
  const request = `${method} ${path}`;
  const type = json && { 'content-type': 'application/json' };
  const headers = { authorization, accept: 'application/json', 'odata-version': '4.0', connection: 'close', ...type };
  call.assertRunning();
  call.waitingFor = `the reply to ${request}`;
  const exchange = async (): Promise<Buffer | RedfishError> => {
    const response = await httpRequest(url, {
      ...{ method, headers, body: json && JSON.stringify(json), rejectUnauthorized: isVerified },
      secureContext: contextFor(ca),
      signal: call.signal,
      beforeSending: () => call.assertRunning(),
    });
    const { statusCode = 0 } = response;
    const body = await readBounded(response, MAX_REPLY_BYTES);
    return statusCode >= 200 && statusCode < 300 ? body : refusal(request, statusCode, body, response.headers.location);
  };
  const result = await exchange().catch((error: unknown) => networkError(request, error));
  if (!(result instanceof RedfishError)) return result;
  call.assertRunning();
  throw result;
}

/** Sends it once. That the BMC has taken a command does not mean that it has carried it out. */
export async function post(call: Call, path: string, json: object): Promise<void> {
  await send(call, path, json);
}

async function getPatiently(call: Call, path: string): Promise<Buffer> {
  for (let reads = 1; ; reads++) {
    try {
      return await send(call, path);
    } catch (error) {
      if (!(error instanceof NotNowError || error instanceof BrokenError) || reads === MAX_READS) throw error;
      await call.pause(RETRY_AFTER_MS, `the BMC to be ready: ${error.message}`);
    }
  }
}

/** Reads a resource, and asks again while the BMC is not ready. */
export async function get<T>(call: Call, path: string, schema: z.ZodType<T>): Promise<T> {
  const body = await getPatiently(call, path);
  const json = parseJson(body);
  const { data, error } = schema.safeParse(json);
  if (!error) return data;
  const kind = /^\s*</.test(body.toString()) ? 'is a web page, not Redfish' : 'is not JSON';
  const problem = json === undefined ? kind : `has no usable ${error.issues[0]?.path.join('.') || 'content'}`;
  throw new RedfishError(`the reply to GET ${path} ${problem}`);
}
