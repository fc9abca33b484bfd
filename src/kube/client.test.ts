import { once } from 'node:events';
import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { localServer } from '../../test/support/local-server.js';
import { eventually } from '../lab/wait.js';
import { ManualClock } from '../../test/support/manual-clock.js';
import { KubeClient } from './client.js';
import { list } from './list.js';

const pods = { apiVersion: 'v1', kind: 'Pod', plural: 'pods', namespaced: true };
const web = { namespace: 'shop', name: 'web' };
const pod = (name: string) => ({ metadata: { name, resourceVersion: '1' } });

let server: Awaited<ReturnType<typeof localServer>>;
let clock: ManualClock;
let client: KubeClient;
let token: string;
let delays: () => number[];

beforeEach(async () => {
  server = await localServer();
  clock = new ManualClock();
  const after = jest.spyOn(clock, 'after');
  delays = () => after.mock.calls.map(([ms]) => ms);
  token = 'first';
  const credentials = async () => ({ headers: { authorization: `Bearer ${token}` } });
  client = new KubeClient({ server: server.url, credentials }, { clock });
});
afterEach(async () => {
  client.close();
  await server.close();
});

/** The call's value or error, and the request that it made. */
async function answered(call: Promise<unknown>, status: number, body: unknown) {
  const settled = call.catch((error) => error);
  const exchange = await server.next();
  exchange.reply(status, body);
  return { ...exchange, result: await settled };
}

const untilTimer = (ms: number) => eventually(() => expect(delays().at(-1)).toBe(ms));

describe('requests', () => {
  it('share one connection', async () => {
    for (let i = 0; i < 20; i++) await answered(client.get(pods, web), i % 2 ? 200 : 404, {});
    expect(server.sockets).toHaveLength(1);
  });

  it('keep the path of the server URL, as behind Rancher', async () => {
    client = new KubeClient({ server: new URL('/k8s/c-1/', server.url), credentials: async () => ({ headers: {} }) });
    const { url } = await answered(client.get(pods, web), 200, {});
    expect(url.pathname).toBe('/k8s/c-1/api/v1/namespaces/shop/pods/web');
  });

  it.each(['', '.', '..', 'a/b', 'a%2Fb', '\ud800'])('are never sent for the name %j', async (name) => {
    expect(await client.delete(pods, { namespace: 'shop', name })).toBe(false);
    expect(await client.get(pods, { namespace: name, name: 'web' })).toBeUndefined();
    expect(server.sockets).toEqual([]);
  });

  it('send a merge patch to the status', async () => {
    const patch = client.patch(pods, web, { status: { phase: null } }, { subresource: 'status' });
    const { request, url, body } = await answered(patch, 200, {});
    expect([request.headers['content-type'], url.pathname, body]).toEqual([
      'application/merge-patch+json',
      '/api/v1/namespaces/shop/pods/web/status',
      '{"status":{"phase":null}}',
    ]);
  });

  it('delete by UID, with a grace period of zero', async () => {
    const { body, result } = await answered(client.delete(pods, web, { uid: 'u', gracePeriodSeconds: 0 }), 200, {});
    expect(JSON.parse(body)).toMatchObject({ preconditions: { uid: 'u' }, gracePeriodSeconds: 0 });
    expect(result).toBe(true);
  });

  it('follow the pages of a list', async () => {
    const listing = list(client, pods, { labelSelector: 'a in (b,c)' });
    (await server.next()).reply(200, { items: [pod('a')], metadata: { resourceVersion: '9', continue: 'x+/=' } });
    (await server.next()).reply(200, { items: null, metadata: { resourceVersion: '9', continue: 'y' } });
    (await server.next()).reply(200, { items: [pod('b')], metadata: { resourceVersion: '9', continue: '' } });
    expect(await listing).toEqual([pod('a'), pod('b')]);
    expect(server.exchanges.map(({ url }) => Object.fromEntries(url.searchParams))).toEqual(
      [undefined, 'x+/=', 'y'].map((page) => ({ labelSelector: 'a in (b,c)', limit: '250', continue: page })),
    );
  });

  it.each([
    { name: 'a login page', status: 200, body: '<html>', want: /did not answer with JSON/ },
    { name: 'other JSON', status: 200, body: { metadata: {} }, want: /did not answer with a list/ },
    { name: 'a Status', status: 403, body: { message: 'pods is forbidden' }, want: /^pods is forbidden$/ },
    { name: "a proxy's page", status: 502, body: 'Bad Gateway\n', want: /answered 502: Bad Gateway$/ },
    { name: "a proxy's JSON", status: 502, body: { message: { text: 1 }, details: 3 }, want: /answered 502$/ },
    { name: 'a redirect', status: 302, body: '', want: /answered 302/ },
    { name: 'a refused login', status: 401, body: { message: 'Unauthorized' }, want: /does not accept these cred/ },
  ])('fail clearly on $name', async ({ status, body, want }) => {
    expect((await answered(list(client, pods), status, body)).result.message).toMatch(want);
  });

  it('name the server that cannot be reached', async () => {
    await server.close();
    await expect(client.version()).rejects.toThrow(`cannot reach the API server at ${server.url.origin}`);
  });

  it('read the credentials again after 30 s, and at once after a 401', async () => {
    const sent = async (status = 200) => (await answered(client.version(), status, {})).request.headers.authorization;
    await sent();
    token = 'second';
    expect(await sent()).toBe('Bearer first');
    await clock.advance(30_001);
    expect(await sent(401)).toBe('Bearer second');
    token = 'third';
    expect(await sent()).toBe('Bearer third');
  });

  it('are sent again on a connection that had died only if they read', async () => {
    await answered(client.version(), 200, {});
    const read = client.get(pods, web);
    (await server.next()).request.socket.destroy();
    expect((await answered(read, 200, pod('web'))).result).toEqual(pod('web'));

    const write = client.create(pods, { metadata: web });
    (await server.next()).request.socket.destroy();
    await expect(write).rejects.toThrow('cannot reach');
    expect(server.exchanges.filter(({ request }) => request.method === 'POST')).toHaveLength(1);
  });

  it('end when the client is closed, and none starts after that', async () => {
    const waiting = client.version();
    await server.next();
    client.close();
    await expect(waiting).rejects.toThrow();
    await expect(client.version()).rejects.toThrow('was closed');
    expect(server.exchanges).toHaveLength(1);
  });
});

describe('time-outs', () => {
  it.each([
    { name: 'no answer', begin: false },
    { name: 'half an answer', begin: true },
  ])('end a call that gets $name', async ({ begin }) => {
    const call = client.get(pods, web, { timeoutMs: 5000 }).catch((error) => error.message);
    const { response } = await server.next();
    if (begin) await new Promise((resolve) => response.write('{"metadata":', resolve));
    await clock.advance(5000);
    expect(await call).toBe(`the API server at ${server.url.origin} did not answer within 5s`);
  });

  it('hold while a credential plugin hangs', async () => {
    client = new KubeClient({ server: server.url, credentials: () => new Promise(() => undefined) }, { clock });
    const call = client.version().catch((error) => error.message);
    await clock.advance(15_000);
    expect(await call).toMatch(/within 15s/);
  });

  it('give up the idle connections and the watches too', async () => {
    const watching = client.watch(
      pods,
      {},
      { resourceVersion: '1', signal: new AbortController().signal, onEvent() {} },
    );
    (await server.next()).response.flushHeaders();
    const calls = [client.version({ timeoutMs: 1000 }).catch(() => 'timed out'), client.get(pods, web)];
    const exchanges = [await server.next(), await server.next()];
    exchanges.find(({ url }) => url.pathname !== '/version')!.reply(200, {});
    await calls[1];
    await clock.advance(1000);
    expect(await Promise.all([calls[0], watching])).toEqual(['timed out', undefined]);
    await eventually(() => expect(server.sockets.map(({ destroyed }) => destroyed)).toEqual([true, true, true]));
  });
});

describe('a 429', () => {
  it('is tried again after Retry-After, or else after a pause that doubles', async () => {
    const call = client.get(pods, web);
    for (const [retryAfter, pause] of [
      ['3', 3000],
      ['0', 500],
      ['-5', 1000],
      ['soon', 2000],
    ] as const) {
      (await server.next()).reply(429, { details: { retryAfterSeconds: 0 } }, { 'retry-after': retryAfter });
      await untilTimer(pause);
      await clock.advance(pause);
    }
    expect((await answered(call, 200, pod('web'))).result).toEqual(pod('web'));
  });

  it('is thrown when the time is up', async () => {
    const call = client.get(pods, web).catch((error) => error);
    (await server.next()).reply(429, {}, { 'retry-after': '3600' });
    await untilTimer(3_600_000);
    await clock.advance(15_000);
    expect(await call).toMatchObject({ status: 429 });
  });

  it('is thrown at once by an eviction, with the budget that caused it', async () => {
    const causes = [{ reason: 'DisruptionBudget', message: 'The disruption budget web needs 2 healthy pods' }];
    const { result, body } = await answered(client.evict(web, { uid: 'u' }), 429, { details: { causes } });
    expect(result).toMatchObject({ status: 429, causes });
    expect(JSON.parse(body)).toMatchObject({ kind: 'Eviction', deleteOptions: { preconditions: { uid: 'u' } } });
  });
});

describe('a watch', () => {
  const line = (name: string) => `${JSON.stringify({ type: 'ADDED', object: pod(name) })}\n`;

  async function watch() {
    const names: string[] = [];
    const stop = new AbortController();
    const onEvent = ({ object }) => names.push(object.metadata.name);
    const ended = client.watch(pods, {}, { resourceVersion: '7', signal: stop.signal, onEvent }).catch((e) => e);
    return { ...(await server.next()), names, stop, ended };
  }

  it('delivers events until the server ends it', async () => {
    const { url, response, names, ended } = await watch();
    response.end(line('a') + line('b') + line('unfinished').trim());
    expect(await ended).toBeUndefined();
    expect(names).toEqual(['a', 'b']);
    expect(url.search).toBe('?watch=1&allowWatchBookmarks=1&resourceVersion=7');
  });

  it('rests once it has caught up, and loses nothing', async () => {
    const names: string[] = [];
    const onEvent = ({ object }) => names.push(object.metadata.name);
    const options = { resourceVersion: '7', signal: new AbortController().signal, onEvent, restMs: 100 };
    const ended = client.watch(pods, {}, options);
    const { response } = await server.next();
    response.write(line('a'));
    await untilTimer(100);
    await new Promise((resolve) => response.end(line('b') + line('c'), resolve));
    expect(names).toEqual(['a']);
    await eventually(() => clock.advance(100).then(() => expect(names).toEqual(['a', 'b', 'c'])));
    await clock.advance(100);
    await ended;
  });

  it('ends after 75 s of silence, counted from the last byte', async () => {
    const { response, names, ended } = await watch();
    for (const name of ['a', 'b']) {
      response.write(line(name));
      await eventually(() => expect(names).toContain(name));
      await clock.advance(74_999);
    }
    const closed = once(response, 'close');
    await clock.advance(1);
    expect(await ended).toBeUndefined();
    await closed;
  });

  it('fails if it is never answered', async () => {
    const { ended } = await watch();
    await clock.advance(15_000);
    expect((await ended).message).toMatch(/did not answer within 15s/);
  });

  it('fails if its connection breaks', async () => {
    const { response, names, ended } = await watch();
    response.write(line('a'));
    await eventually(() => expect(names).toEqual(['a']));
    response.destroy();
    expect((await ended).message).toMatch(/broke in the middle/);
  });

  it('passes on a 429 with its Retry-After', async () => {
    const { reply, ended } = await watch();
    reply(429, { message: 'storage is (re)initializing' }, { 'retry-after': '2' });
    expect(await ended).toMatchObject({ status: 429, retryAfterMs: 2000 });
  });

  it('ends quietly when it is aborted', async () => {
    const { stop, ended } = await watch();
    stop.abort();
    expect(await ended).toBeUndefined();
  });
});
