import { getEventListeners } from 'node:events';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { localServer } from '../../test/support/local-server.js';
import { waitFor } from '../lab/wait.js';
import { connectionPool, httpRequest, StaleConnectionError } from './http-client.js';
import { readBounded, TooLargeError } from './read-bounded.js';

let server: Awaited<ReturnType<typeof localServer>>;
let stop: AbortController;
beforeEach(async () => {
  server = await localServer();
  stop = new AbortController();
});
afterEach(() => server.close());

async function text(options = {}, maxBytes = 100) {
  const response = await httpRequest(server.url, { signal: stop.signal, ...options });
  return String(await readBounded(response, maxBytes));
}

it('sends the length of the body in bytes', async () => {
  const reply = text({ method: 'POST', body: 'Köln' });
  const exchange = await server.next();
  exchange.reply(200, 'ok');
  expect([await reply, exchange.body, exchange.request.headers['content-length']]).toEqual(['ok', 'Köln', '5']);
});

it('returns a redirect instead of following it', async () => {
  const response = httpRequest(server.url, { headers: { authorization: 'Bearer s3cret' }, signal: stop.signal });
  (await server.next()).reply(307, '', { location: '/elsewhere' });
  expect((await response).statusCode).toBe(307);
  expect(server.exchanges).toHaveLength(1);
});

it('reads a body up to its limit, and no further', async () => {
  const fits = text({}, 4);
  (await server.next()).reply(200, '1234');
  expect(await fits).toBe('1234');
  const endless = text({}, 4);
  (await server.next()).response.write('12345');
  await expect(endless).rejects.toThrow(TooLargeError);
});

it('ends a body that stalls when the signal aborts', async () => {
  const head = httpRequest(server.url, { signal: stop.signal });
  (await server.next()).response.write('start');
  const body = readBounded(await head, 100);
  stop.abort();
  await expect(body).rejects.toMatchObject({ code: 'ECONNRESET' });
});

it('leaves no listener on a signal that outlives the request', async () => {
  const reply = text();
  (await server.next()).reply(200, 'ok');
  expect(getEventListeners(stop.signal, 'abort')).toHaveLength(1);
  await reply;
  await waitFor('the listener to go', () => getEventListeners(stop.signal, 'abort').length === 0);
});

it('reuses the connections of a pool, and says when the server had closed one', async () => {
  const agent = connectionPool(server.url, { maxIdle: 1, idleMs: 60_000 });
  const first = text({ agent });
  (await server.next()).reply(200, 'ok');
  await first;
  const second = text({ agent });
  (await server.next()).response.destroy();
  await expect(second).rejects.toThrow(StaleConnectionError);
  expect(server.sockets).toHaveLength(1);
});
