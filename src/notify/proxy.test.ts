import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Receiver } from '../../test/support/receiver.js';
import { post } from '../api/receivers/request.js';
import { systemClock } from '../utils/clock.js';
import { DAY } from '../utils/duration.js';
import { ProxyError, proxyFor, requestThrough } from '../utils/proxy.js';
import { issueCertificate } from '../webhook/certificate.js';
import { networkSender } from './send.js';

it.each([
  { url: 'https://chat.example.com', exempt: '', proxied: true },
  { url: 'http://chat.example.com', exempt: '', proxied: false },
  { url: 'https://localhost', exempt: '', proxied: false },
  { url: 'https://[::1]', exempt: '', proxied: false },
  { url: 'https://chat.example.com', exempt: '*', proxied: false },
  { url: 'https://chat.example.com', exempt: 'other, .Example.com', proxied: false },
  { url: 'https://chat.example.com', exempt: 'ample.com', proxied: true },
  { url: 'https://chat.example.com', exempt: 'example.com:443', proxied: false },
  { url: 'https://chat.example.com:8443', exempt: 'example.com:443', proxied: true },
  { url: 'https://192.0.2.7', exempt: '192.0.2.0/24', proxied: false },
  { url: 'https://192.0.2.7', exempt: '192.0.2.8,2.7,192.0.2.0/99,fd00::/8', proxied: true },
  { url: 'https://[fd00::7]', exempt: 'fd00::/8', proxied: false },
])('$url with NO_PROXY=$exempt is proxied: $proxied', ({ url, exempt, proxied }) => {
  const proxy = proxyFor(new URL(url), { https_proxy: 'proxy:3128', NO_PROXY: exempt });
  expect(proxy?.href).toBe(proxied ? 'http://proxy:3128/' : undefined);
});

it('gives a proxy, none or its own error for any variables', () => {
  const text = fc
    .array(fc.constantFrom(...'.:/,*[]-%@ 1a', 'http://', '192.0.2.7', '::', '999'))
    .map((all) => all.join(''));
  const target = fc.constantFrom('https://a', 'https://192.0.2.7', 'https://[fd00::7]');
  const holds = (url, HTTPS_PROXY, NO_PROXY) => {
    try {
      return /^(https?:)?$/.test(proxyFor(new URL(url), { HTTPS_PROXY, NO_PROXY })?.protocol ?? '');
    } catch (error) {
      return error instanceof ProxyError;
    }
  };
  fc.assert(fc.property(target, text, text, holds), { seed: 1, numRuns: 3000 });
});

describe('through a proxy that leads every name to a local server', () => {
  const asked: string[] = [];
  let receiver: Receiver;
  let ca: string;
  const proxy = createServer().on('connect', ({ url, headers }, client) => {
    asked.push(url!);
    client.on('error', () => undefined);
    if (headers['proxy-authorization'] !== `Basic ${btoa('ada:s3cret')}`)
      return void client.end('HTTP/1.1 407 No\r\n\r\n');
    const server = connect(Number(new URL(receiver.url).port), '127.0.0.1').on('error', () => undefined);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(server).pipe(client);
  });
  beforeAll(async () => {
    const pair = await issueCertificate('chat.invalid', Date.now() + DAY);
    [receiver, ca] = [await Receiver.start(pair), pair.cert];
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
  });
  afterAll(async () => {
    proxy.close();
    await receiver.stop();
  });
  const send = (host, login) => {
    const HTTPS_PROXY = `http://${login}@127.0.0.1:${(proxy.address() as { port: number }).port}`;
    const options = { signal: new AbortController().signal, ca };
    return networkSender(systemClock, { HTTPS_PROXY })(post(`https://${host}/hook`, 'text/plain', 'news'), options);
  };

  it("delivers, and keeps the proxy's password from the receiver", async () => {
    expect(await send('chat.invalid', 'ada:s3cret')).toBeUndefined();
    expect(asked).toEqual(['chat.invalid:443']);
    expect(receiver.requests).toMatchObject([{ path: '/hook', body: 'news', headers: { host: 'chat.invalid' } }]);
    expect(receiver.requests[0].headers).not.toHaveProperty('proxy-authorization');
  });

  it("still checks the receiver's name", async () => {
    expect((await send('other.invalid', 'ada:s3cret'))?.problem).toContain('ERR_TLS_CERT_ALTNAME_INVALID');
  });

  it('reports a refusal', async () => {
    expect(await send('chat.invalid', 'ada:other')).toEqual({ problem: 'the proxy answered 407', retry: true });
  });
});

it("checks the certificate of a receiver with an IP address against that address, not the proxy's name", async () => {
  const pair = await issueCertificate('localhost', Date.now() + DAY);
  const receiver = await Receiver.start(pair);
  const proxy = createServer().on('connect', (_request, client) => {
    const server = connect(Number(new URL(receiver.url).port), '127.0.0.1').on('error', () => undefined);
    client.on('error', () => undefined).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(server).pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const stop = new AbortController();
  try {
    const proxyUrl = new URL(`http://127.0.0.1:${(proxy.address() as { port: number }).port}`);
    const sending = requestThrough(proxyUrl, new URL(receiver.url), { ca: pair.cert, signal: stop.signal });
    await expect(sending).rejects.toMatchObject({ code: 'ERR_TLS_CERT_ALTNAME_INVALID' });
  } finally {
    stop.abort();
    proxy.close();
    await receiver.stop();
  }
});

it('gives up on a proxy that never answers, and closes the connection', async () => {
  const proxy = createServer();
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const url = `127.0.0.1:${(proxy.address() as { port: number }).port}`;
  const stop = new AbortController();
  const sending = requestThrough(new URL(`http://${url}`), new URL(`https://${url}`), { signal: stop.signal });
  const [, socket] = await once(proxy, 'connect');
  stop.abort();
  await expect(sending).rejects.toThrow('abandoned');
  await once(socket.resume(), 'end');
  socket.destroy();
  proxy.close();
});
