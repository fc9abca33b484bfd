import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { afterEach, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { prometheusBlocker } from '../../api/prometheus-blocker.js';
import { ManualClock } from '../../../test/support/manual-clock.js';
import { createPrometheus, PROMETHEUS_TIMEOUT } from './prometheus.js';

// What a real Prometheus answers is tested end to end. These are the servers that misbehave.

const servers = [];
afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  servers.push(server);
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

const answering = (body: unknown, status = 200) =>
  serve((_, response) => response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body)));
const vector = (...result: object[]) => ({ status: 'success', data: { resultType: 'vector', result } });
const alert = (alertname: string, value = '1') => ({ metric: { alertname }, value: [0, value] });

function blockers(
  spec: object,
  { values = {}, clock = new ManualClock(), signal = new AbortController().signal } = {},
) {
  const data = Object.fromEntries(
    Object.entries(values).map(([key, value]) => [key, Buffer.from(value).toString('base64')]),
  );
  const api = { get: async () => ({ data }) };
  return createPrometheus({ api, clock, namespace: 'ns' }).blockers(prometheusBlocker.parse(spec), signal);
}

it.each([
  { name: 'a login page', body: '<html>', want: 'not that of a Prometheus' },
  { name: 'success without data', body: { status: 'success' }, want: 'not that of a Prometheus' },
  {
    name: 'a null result',
    body: { status: 'success', data: { resultType: 'vector', result: null } },
    want: 'not that',
  },
  { name: 'an empty result with a bad status', body: vector(), status: 503, want: 'it answered HTTP 503' },
  { name: 'a wrong path', body: 'not found', status: 404, want: 'without /api/v1' },
  {
    name: 'a partial answer',
    body: { ...vector(), warnings: ['store is down'] },
    want: 'may be incomplete: store is down',
  },
  {
    name: 'an answer flagged as partial',
    body: { ...vector(alert('Over', '0')), isPartial: true },
    want: 'may be incomplete',
  },
  { name: 'a server with no data at all', body: vector(), want: 'has no data at all' },
  { name: 'a huge reply', body: ' '.repeat(17 * 2 ** 20), want: 'larger than 16 MiB' },
])('blocks on $name', async ({ body, status, want }) => {
  expect(await blockers({ url: await answering(body, status) })).toEqual([expect.stringContaining(want)]);
});

it('ignores samples that are no alert, and mere hints', async () => {
  const body = { ...vector(alert('Over', '0'), { metric: {}, value: [0, '1'] }), warnings: ['PromQL info: a hint'] };
  expect(await blockers({ url: await answering(body) })).toEqual([]);
});

it('sends the tenant of its Secret', async () => {
  const url = await serve(({ headers }, response) =>
    response.end(JSON.stringify(vector(alert(`Of ${headers['x-scope-orgid']}`)))),
  );
  expect(await blockers({ secretName: 's' }, { values: { url, tenant: 'a|b\n' } })).toEqual(['alert Of a|b is active']);
});

it('keeps messages short, sorted and printable', async () => {
  const url = await answering(vector(...[...'gfedcb', 'a\x1b[2J'].map((name) => alert(name))));
  const messages = await blockers({ url, queries: Array.from({ length: 20 }, (_, i) => `q${29 - i}`) });
  expect(messages).toEqual([
    'alerts a [2J, b, c, d, e and 2 more are active',
    ...[10, 11, 12, 13, 14, 15].map((i) => `query "q${i}" has a result`),
    '14 more queries are in the way',
  ]);
});

it.each(['head', 'body'])('gives up on a server that hangs before its %s', async (part) => {
  const clock = new ManualClock();
  const url = await serve((_, response) => {
    if (part === 'body') response.write('{');
    void clock.advance(PROMETHEUS_TIMEOUT);
  });
  expect(await blockers({ url }, { clock })).toEqual([
    'cannot ask Prometheus for its alerts: it did not answer in time',
  ]);
});

it('blocks, and does not reject, when it is aborted', async () => {
  expect(await blockers({ url: await answering(vector()) }, { signal: AbortSignal.abort() })).toHaveLength(1);
});

it('follows no redirect', async () => {
  let reached = false;
  const location = await serve((_, response) => ((reached = true), response.end(JSON.stringify(vector()))));
  const url = await serve((_, response) => response.writeHead(302, { location }).end());
  const messages = await blockers({ secretName: 's' }, { values: { url, token: 'hunter2' } });
  expect({ messages, reached }).toEqual({ messages: [expect.stringContaining('it redirects')], reached: false });
});

it('removes credentials that the server repeats', async () => {
  const url = await serve(({ url, headers }, response) =>
    response.writeHead(400).end(JSON.stringify({ status: 'error', error: `${url} ${headers.authorization}` })),
  );
  const values = { url: `${url}/hunter1?key=hunter2`, token: 'hunter3' };
  expect(await blockers({ secretName: 's' }, { values })).toEqual([
    'cannot ask Prometheus for its alerts: ***/api/v1/query?***&query=ALERTS Bearer ***',
  ]);
});

const url = 'http://127.0.0.1:1';
it.each([
  { values: {}, want: 'it has no key url' },
  { values: { url: 'hunter2' }, want: 'its url is not an http:// or https:// URL' },
  {
    values: { url, token: 'hunter2\nX-Evil: 1' },
    want: 'its token has a space, a line break or a non-ASCII character',
  },
  {
    values: { url, token: 'hunter2', password: 'a' },
    want: 'it has both a token and a user name or password; keep one',
  },
  { values: { url, tenant: 'a\nX-Evil: 1' }, want: 'its tenant has a space, a line break or a non-ASCII character' },
  { values: { url, 'ca.crt': 'hunter2' }, want: 'its ca.crt is not a PEM certificate' },
])('names the key of a Secret and not its value: $want', async ({ values, want }) => {
  expect(await blockers({ secretName: 's' }, { values })).toEqual([`cannot ask Prometheus: Secret ns/s: ${want}`]);
});

it('takes no arbitrary reply for an all-clear', async () => {
  let body = '';
  const url = await serve((_, response) => response.end(body));
  const whole = JSON.stringify(vector(alert('DiskFull')));
  const bodies = fc.oneof(
    fc.json(),
    fc.string({ unit: 'binary' }),
    fc.nat(whole.length).map((end) => whole.slice(0, end)),
  );
  const holds = async (text: string) => ((body = text), (await blockers({ url })).length === 1);
  await fc.assert(fc.asyncProperty(bodies, holds), { seed: 1, numRuns: 100 });
});
