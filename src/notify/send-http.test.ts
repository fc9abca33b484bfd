import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { ManualClock } from '../../test/support/manual-clock.js';
import { Receiver } from '../../test/support/receiver.js';
import { parseDestination } from '../api/receivers/destination.js';
import { waitFor } from '../lab/wait.js';
import { DAY } from '../utils/duration.js';
import { issueCertificate } from '../webhook/certificate.js';
import { ATTEMPT_TIMEOUT_MS, networkSender } from './send.js';

const message = { event: 'drain', policy: 'pool', headline: 'Draining node a', time: '' } as const;
let receiver: Receiver;
let clock: ManualClock;
beforeEach(async () => {
  receiver = await Receiver.start();
  clock = new ManualClock(Date.UTC(2026, 0, 5));
});
afterEach(() => receiver.stop());

function send({
  form = 'https://example.com',
  to = `${receiver.url}/s3cret`,
  ca = undefined as string | undefined,
} = {}) {
  const [request] = parseDestination(Buffer.from(form))(message);
  return networkSender(clock)({ ...request, url: to } as never, { signal: new AbortController().signal, ca });
}

const passing = (status, retryAfterMs?) => ({ problem: `the receiver answered ${status}`, retry: true, retryAfterMs });
const SLACK_API = 'slack://xoxb:1-2-s3cret@C1';
const CONNECTOR = 'org.webhook.office.com/webhookb2/s3cret';
const connectorError = (status) =>
  `Webhook message delivery failed with error: Microsoft Teams endpoint returned HTTP error ${status} with ContextId s3cret`;

it.each([
  { name: 'any 2xx is delivery', status: 202, want: undefined },
  {
    name: 'a refusal is final, and its body is not repeated',
    status: 403,
    body: 'no such hook: /s3cret',
    want: { problem: 'the receiver answered 403; check the URL and its token', retry: false },
  },
  { name: "a server's fault may pass", status: 503, want: passing(503) },
  { name: 'Retry-After in seconds', status: 429, headers: { 'retry-after': '7' }, want: passing(429, 7000) },
  {
    name: 'Retry-After as a date',
    status: 503,
    headers: { 'retry-after': 'Mon, 05 Jan 2026 00:02:00 GMT' },
    want: passing(503, 120_000),
  },
  { name: 'a Retry-After that means nothing', status: 429, headers: { 'retry-after': 'soon' }, want: passing(429) },
  { name: "Telegram's pause", status: 429, body: '{"parameters":{"retry_after":9}}', want: passing(429, 9000) },
  {
    name: "Slack's refusal with status 200",
    form: SLACK_API,
    status: 200,
    body: '{"ok":false,"error":"not_in_channel"}',
    want: { problem: 'the receiver answered 200 (not_in_channel)', retry: false },
  },
  {
    name: 'a reply that repeats the token is not taken for an error word',
    form: SLACK_API,
    status: 200,
    body: '{"ok":false,"error":"xoxb-1-2-s3cret"}',
    want: { problem: 'the receiver answered 200 (not ok)', retry: false },
  },
  ...[
    `https://${CONNECTOR}`,
    `teams+https://${CONNECTOR}`,
    `generic://${CONNECTOR}`,
    'https://outlook.office.com/webhook/s3cret',
  ].map((form) => ({
    name: `a Teams connector's throttling with status 200, at ${form}`,
    form,
    status: 200,
    body: connectorError(429),
    want: passing(429),
  })),
  {
    name: "a Teams connector's refusal with status 200",
    form: `https://${CONNECTOR}`,
    status: 200,
    body: connectorError(403),
    want: { problem: 'the receiver answered 403; check the URL and its token', retry: false },
  },
  {
    name: "a Teams connector's other failure with status 200",
    form: `https://${CONNECTOR}`,
    status: 200,
    body: 'Invalid webhook URL /s3cret',
    want: { problem: expect.stringMatching(/^the receiver answered 200 \(not delivered.*workflow\)$/), retry: false },
  },
  { name: "a Teams connector's receipt", form: `https://${CONNECTOR}`, status: 200, body: '1', want: undefined },
])('$name', async ({ form, status, headers, body, want }) => {
  receiver.answer = (response) => response.writeHead(status, headers).end(body);
  expect(await send({ form })).toEqual(want);
});

it('follows no redirect, which could take the credentials elsewhere', async () => {
  receiver.answer = (response) => response.writeHead(307, { location: `${receiver.url}/other` }).end();
  expect(await send()).toEqual({ problem: expect.stringContaining('redirects are not followed'), retry: false });
  expect(receiver.requests).toHaveLength(1);
});

it('gives up on a receiver that never answers', async () => {
  receiver.answer = () => undefined;
  const sending = send();
  await waitFor('the request', () => receiver.requests.length);
  await clock.advance(ATTEMPT_TIMEOUT_MS);
  expect(await sending).toEqual({ problem: 'the receiver did not answer within 15s', retry: true });
});

it('stops reading an endless reply', async () => {
  receiver.answer = (response) => response.write(Buffer.alloc(1 << 20));
  expect(await send()).toBeUndefined();
});

it('does not name the host of a broken connection', async () => {
  receiver.answer = (response) => response.destroy();
  expect(await send()).toEqual({ problem: 'the connection failed (ECONNRESET)', retry: true });
});

it('sends over TLS only to a server that it trusts', async () => {
  const pair = await issueCertificate('localhost', Date.now() + DAY);
  const secure = await Receiver.start(pair);
  try {
    const to = secure.url.replace('127.0.0.1', 'localhost');
    expect(await send({ to })).toEqual({ problem: expect.stringContaining('add ca.crt to the Secret'), retry: false });
    expect(secure.requests).toEqual([]);
    expect(await send({ to, ca: pair.cert })).toBeUndefined();
  } finally {
    await secure.stop();
  }
});
