import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { codeOf } from '../../utils/errors.js';
import { httpRequest, isCertificateCode } from '../../utils/http-client.js';
import { readBounded, TooLargeError } from '../../utils/read-bounded.js';
import { printable, truncate } from '../../utils/text.js';
import type { PrometheusServer } from './prometheus-server.js';

const MAX_REPLY_MIB = 16;
/** Proxies refuse long URLs, and some refuse POST, so only a long query goes in a body. */
const MAX_GET_LENGTH = 4000;

const series = z.array(
  z.object({
    metric: z.record(z.string(), z.string()).default({}),
    value: z.tuple([z.unknown(), z.string()]).optional(),
  }),
);
export type Series = z.output<typeof series>;

const envelope = z.object({
  status: z.enum(['success', 'error']),
  error: z.string().optional(),
  warnings: z.array(z.string()).nullish(),
  isPartial: z.boolean().nullish(),
  data: z.object({ resultType: z.string(), result: z.unknown() }).nullish(),
});

/** Its message is fit for a status: the same from one attempt to the next, and free of secrets. */
class QueryError extends Error {}

function send(server: PrometheusServer, query: string, signal: AbortSignal): Promise<IncomingMessage> {
  const form = new URLSearchParams({ query }).toString();
  const inBody = form.length > MAX_GET_LENGTH;
  const url = new URL(server.url);
  url.pathname = `${url.pathname.replace(/\/+$/, '')}/api/v1/query`;
  if (!inBody) url.searchParams.set('query', query);
  const headers = {
    accept: 'application/json',
    ...(server.authorization && { authorization: server.authorization }),
    ...(server.tenant && { 'x-scope-orgid': server.tenant }),
    ...(inBody && { 'content-type': 'application/x-www-form-urlencoded' }),
  };
  return httpRequest(url, { headers, ca: server.ca, signal, ...(inBody && { method: 'POST', body: form }) });
}

async function readJson(response: IncomingMessage): Promise<unknown> {
  const bytes = await readBounded(response, MAX_REPLY_MIB * 2 ** 20);
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
}

function statusProblem(status: number): string {
  if (status === 401 || status === 403) return `it refused the login (HTTP ${status}); check the credentials`;
  if (status >= 300 && status < 400) return `it redirects (HTTP ${status}); give the final URL`;
  if (status === 404) return 'it has no query API there (HTTP 404); give the URL without /api/v1';
  return status === 200 ? 'its reply is not that of a Prometheus; check the URL' : `it answered HTTP ${status}`;
}

/** The missing series may be the alert. For a store that is down Thanos gives a warning, and VictoriaMetrics a flag. */
function whyIncomplete({ warnings, isPartial }: z.output<typeof envelope>): string | undefined {
  if (isPartial) return 'some of its storage did not answer';
  return warnings?.filter((text) => !text.startsWith('PromQL info')).sort()[0];
}

function seriesOf(status: number, body: unknown, secrets: readonly string[]): Series {
  const cite = (text: string): string =>
    truncate(printable(secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), text)), 200);
  const reply = envelope.safeParse(body).data;
  if (reply?.error && status !== 401 && status !== 403) throw new QueryError(cite(reply.error));
  if (status !== 200 || reply?.status !== 'success' || !reply.data) throw new QueryError(statusProblem(status));
  const warning = whyIncomplete(reply);
  if (warning !== undefined) throw new QueryError(`its answer may be incomplete: ${cite(warning)}`);
  const { resultType, result } = reply.data;
  if (resultType === 'scalar' || resultType === 'string') {
    throw new QueryError(`it gives a ${resultType}, which is never empty; compare series, as in "up == 0"`);
  }
  const found = ['vector', 'matrix'].includes(resultType) ? series.safeParse(result).data : undefined;
  if (!found) throw new QueryError(statusProblem(status));
  return found;
}

/** One instant query. Redirects are not followed, so credentials reach no other server. Throws only `QueryError`. */
export async function instantQuery(server: PrometheusServer, query: string, signal: AbortSignal): Promise<Series> {
  try {
    const response = await send(server, query, signal);
    return seriesOf(response.statusCode ?? 0, await readJson(response), server.secrets);
  } catch (error) {
    if (error instanceof QueryError) throw error;
    if (error instanceof TooLargeError) throw new QueryError(`its reply is larger than ${MAX_REPLY_MIB} MiB`);
    if (signal.aborted) throw new QueryError('it did not answer in time');
    // The code alone: the message has addresses, which change between attempts and may come from a Secret.
    const code = codeOf(error) ?? 'unknown error';
    throw new QueryError(
      isCertificateCode(code)
        ? `its certificate is not trusted (${code}); check ca.crt`
        : `the connection failed (${code})`,
    );
  }
}
