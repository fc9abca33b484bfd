import { once } from 'node:events';
import { createServer } from 'node:https';
import { networkInterfaces } from 'node:os';
import tls from 'node:tls';
import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { SMTPServer } from 'smtp-server';
import { addressCertificate } from '../../test/support/address-certificate.js';
import { httpTunnel } from '../../test/support/tunnels.js';
import { parseDestination } from '../api/receivers/destination.js';
import { KubeClient } from '../kube/client.js';
import { networkSender } from '../notify/send.js';
import { systemClock } from './clock.js';

const hasIpv6 = Object.values(networkInterfaces()).some((all) => all.some(({ address }) => address === '::1'));
const message = { event: 'drain', policy: 'pool', headline: 'Draining node a', time: '' };
const servers = [];

beforeEach(() => {
  // As Node.js 24.17 and 24.18 do: an IPv6 address becomes an empty name, which no certificate has.
  const check = tls.checkServerIdentity;
  jest
    .spyOn(tls, 'checkServerIdentity')
    .mockImplementation((name, cert) => check(name.includes(':') ? '' : name, cert));
});
afterEach(() => {
  jest.restoreAllMocks();
  for (const server of servers.splice(0)) server.close();
});

async function listen(server, address = '::1') {
  servers.push(server);
  await once(server.listen(0, address), 'listening');
  return server.address().port;
}

const web = (pair) => createServer(pair, (request, response) => response.end(String(request.socket.remotePort)));
const apiClient = (port, ca) =>
  new KubeClient({ server: new URL(`https://[::1]:${port}`), credentials: async () => ({ ca, headers: {} }) });

async function notify(url: string, ca: string, variables = {}) {
  const [request] = parseDestination(Buffer.from(url))(message);
  const failure = await networkSender(systemClock, variables)(request, { signal: new AbortController().signal, ca });
  if (failure) throw new Error(failure.problem);
}

const CLIENTS = {
  async 'the API server'(pair) {
    const client = apiClient(await listen(web(pair)), pair.cert);
    await client.version().finally(() => client.close());
  },
  'a receiver': async (pair) => notify(`https://[::1]:${await listen(web(pair))}`, pair.cert),
  async 'a mail server'(pair) {
    const onData = (stream, _session, done) => stream.on('end', done).resume();
    const mail = new SMTPServer({ ...pair, authOptional: true, disableReverseLookup: true, onData });
    const port = await listen(mail.on('error', () => undefined).server);
    await notify(`smtp://[::1]:${port}/?from=a@example.com&to=b@example.com&encryption=ExplicitTLS`, pair.cert);
  },
};

(hasIpv6 ? describe : describe.skip)('at [::1]', () => {
  it.each(Object.keys(CLIENTS))('trusts %s with a certificate for that address, and for no other', async (name) => {
    await CLIENTS[name](await addressCertificate('::1'));
    await expect(CLIENTS[name](await addressCertificate('::2'))).rejects.toThrow(/does not match|is not trusted/);
  });

  it('keeps its connection to the API server', async () => {
    const pair = await addressCertificate('::1');
    const client = apiClient(await listen(web(pair)), pair.cert);
    const ports = [await client.version(), await client.version()];
    client.close();
    expect(ports[1]).toBe(ports[0]);
  });
});

it('trusts a receiver with an IPv6 address behind a proxy', async () => {
  const pair = await addressCertificate('2001:db8::7');
  const proxy = await httpTunnel(await listen(web(pair), '127.0.0.1'));
  servers.push(proxy);
  await notify('https://[2001:db8::7]', pair.cert, { HTTPS_PROXY: proxy.url });
  expect(proxy.asked).toEqual(['[2001:db8::7]:443']);
});
