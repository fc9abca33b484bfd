import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { afterEach, beforeAll, expect, it } from '@jest/globals';
import { SMTPServer, type SMTPServerOptions } from 'smtp-server';
import { ManualClock } from '../../test/support/manual-clock.js';
import { parseDestination } from '../api/receivers/destination.js';
import type { MailRequest } from '../api/receivers/request.js';
import { waitFor } from '../lab/wait.js';
import { DAY } from '../utils/duration.js';
import { issueCertificate, type KeyPair } from '../webhook/certificate.js';
import { ATTEMPT_TIMEOUT_MS, networkSender } from './send.js';

const message = { event: 'failure', policy: 'pool', headline: 'Node a needs attention', time: '' } as const;
const compose = (url, what = {}) => parseDestination(Buffer.from(url))({ ...message, ...what }) as MailRequest[];
const refusal = (responseCode) => Object.assign(new Error('not for s3cret'), { responseCode });
const LOGIN = 'ada:s3cret%2F@';

let pair: KeyPair;
let server: SMTPServer | undefined;
beforeAll(async () => {
  pair = await issueCertificate('localhost', Date.now() + DAY);
});
afterEach(async () => {
  await new Promise((resolve) => (server ? server.close(resolve as () => void) : resolve(0)));
  server = undefined;
});

async function mailServer(options: SMTPServerOptions = {}) {
  const mails: { from; to; user; secure; data }[] = [];
  server = new SMTPServer({
    ...{ ...pair, authOptional: true, disableReverseLookup: true, closeTimeout: 10 },
    authMethods: ['PLAIN', 'LOGIN', 'CRAM-MD5', 'XOAUTH2'],
    onAuth: (auth, _session, done) =>
      (
        auth.method === 'CRAM-MD5'
          ? auth.validatePassword('s3cret/')
          : (auth.accessToken ?? auth.password) === 's3cret/'
      )
        ? done(null, { user: `${auth.method} ${auth.username}` })
        : done(refusal(535)),
    onData: async (stream, { envelope: { mailFrom, rcptTo }, user, secure }, done) => {
      mails.push({ from: mailFrom && mailFrom.address, to: rcptTo[0].address, user, secure, data: await text(stream) });
      done();
    },
    ...options,
  }).on('error', () => undefined);
  server.listen(0, '127.0.0.1');
  await once(server.server, 'listening');
  const { port } = server.server.address() as { port: number };
  const clock = new ManualClock();
  const send = ({ login = '', query = '', ca = pair.cert, what = {} } = {}) => {
    const url = `smtp://${login}localhost:${port}/?from=rekindle@example.com&to=ops+nodes@example.com${query}`;
    return networkSender(clock)(compose(url, what)[0], { signal: new AbortController().signal, ca: ca || undefined });
  };
  return { mails, send, clock };
}

it.each([
  { name: 'STARTTLS and a password', login: LOGIN, want: { secure: true, user: 'PLAIN ada' } },
  { name: 'implicit TLS', options: { secure: true }, query: '&encryption=ImplicitTLS', want: { secure: true } },
  { name: 'a relay without TLS', options: { disabledCommands: ['STARTTLS'] }, want: { secure: false } },
  { name: 'STARTTLS switched off', query: '&UseStartTLS=no', want: { secure: false } },
  { name: 'LOGIN', options: { authMethods: ['LOGIN'] }, login: LOGIN, want: { user: 'LOGIN ada' } },
  { name: 'CRAM-MD5', login: LOGIN, query: '&auth=CRAMMD5', want: { user: 'CRAM-MD5 ada' } },
  { name: 'OAuth2', login: LOGIN, query: '&auth=OAuth2', want: { user: 'XOAUTH2 ada' } },
])('delivers with $name', async ({ options, login, query, want }) => {
  const { mails, send } = await mailServer(options);
  expect(await send({ login, query })).toBeUndefined();
  expect(mails).toMatchObject([{ from: 'rekindle@example.com', to: 'ops+nodes@example.com', ...want }]);
  expect(mails[0].data).toContain('Subject: Node a needs attention\r\n');
});

it('keeps text out of the headers and the conversation', async () => {
  const { mails, send } = await mailServer();
  await send({ query: '&usehtml=yes', what: { headline: 'a\r\nBcc: x@example.com\n.\nQUIT', detail: '<b>b</b>' } });
  const [headers, body] = mails[0].data.split('\r\n\r\n');
  expect(headers).not.toMatch(/^Bcc/m);
  expect(headers).toContain('Content-Type: text/plain');
  expect(body).toBe('a\r\nBcc: x@example.com\r\n.\r\nQUIT\r\n<b>b</b>\r\n');
});

it.each([
  { name: 'a wrong password', login: 'ada:other@', problem: 'the mail server refused the login (535)', retry: false },
  {
    name: 'greylisting',
    options: { onRcptTo: (_address, _session, done) => done(refusal(451)) },
    problem: 'the mail server refused the sender or a recipient (451)',
    retry: true,
  },
  {
    name: 'a server without the TLS that is required',
    options: { disabledCommands: ['STARTTLS'] },
    query: '&encryption=ExplicitTLS',
    problem: 'the mail server refused STARTTLS (500)',
    retry: false,
  },
  { name: 'an unknown certificate', ca: '', problem: expect.stringContaining('is not trusted'), retry: false },
])('reports $name in its own words', async ({ options, login, query, ca, problem, retry }) => {
  const { mails, send } = await mailServer(options);
  expect(await send({ login, query, ca })).toEqual({ problem, retry });
  expect(mails).toEqual([]);
});

it('hangs up on a server that stalls after STARTTLS', async () => {
  let stalled = false;
  const { send, clock } = await mailServer({ onMailFrom: () => void (stalled = true) });
  const sending = send();
  await waitFor('the server to stall', () => stalled);
  await clock.advance(ATTEMPT_TIMEOUT_MS);
  expect(await sending).toEqual({ problem: 'the receiver did not answer within 15s', retry: true });
  await waitFor('the connection to close', () => server!.connections.size === 0);
});

it.each([
  { server: 'ada:pw@mail.example.com:587', want: { port: 587, tls: 'required' } },
  { server: 'ada:pw@mail.example.com:465', want: { port: 465, tls: 'implicit' } },
  { server: 'mail.example.com', want: { port: 25, tls: 'offered', login: undefined } },
  { server: 'ada:pw@[::1]', want: { host: '::1', tls: 'offered' } },
])('chooses the encryption for $server', ({ server, want }) => {
  const requests = compose(`smtp://${server}/?fromAddress=a@example.com&toAddresses=b@example.com,c@example.com`);
  expect(requests).toMatchObject([
    { ...want, to: 'b@example.com' },
    { ...want, to: 'c@example.com' },
  ]);
});
