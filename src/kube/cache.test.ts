import { afterEach, describe, expect, it } from '@jest/globals';
import { recordedLog } from '../../test/support/recorded-log.js';
import { ManualClock } from '../../test/support/manual-clock.js';
import { ApiError, UnreadableWatchError } from './api-error.js';
import { Cache } from './cache.js';

const resource = { apiVersion: 'v1', kind: 'Widget', plural: 'widgets', namespaced: false };
const widget = (name: string, version: number) => ({ metadata: { name, resourceVersion: String(version) } });

let stop: AbortController;
afterEach(() => stop.abort());

/** A running cache whose every request waits for the test to answer it. */
async function start(trim?) {
  const [clock, log] = [new ManualClock(), recordedLog()];
  const calls = [];
  const ask = (verb, options) =>
    new Promise((resolve, reject) => {
      calls.push({ verb, ...options, resolve, reject });
      options.signal.addEventListener('abort', () => reject(new Error('abandoned')));
    });
  const api = {
    listPage: (_resource, query, options) => ask('list', { ...query, ...options }),
    watch: (_resource, _query, options) => ask('watch', options),
  };
  const cache = new Cache({ resource, trim }, { api, clock, log });
  const changes: string[] = [];
  const versionOf = (object) => object?.metadata.resourceVersion ?? '-';
  cache.onChange((key, now, before) => changes.push(`${key} ${versionOf(before)}>${versionOf(now)}`));
  stop = new AbortController();
  const running = cache.run(stop.signal);
  const call = () => calls.at(-1);
  return {
    ...{ cache, clock, log, calls, call, changes, running },
    held: () => [...cache.values()].map((object) => `${object.metadata.name}@${versionOf(object)}`).sort(),
    send: (type: string, object: object) => call().onEvent({ type, object }),
    async list(version: number, items: object[], next?: string) {
      expect(call().verb).toBe('list');
      call().resolve({ items, resourceVersion: String(version), continue: next });
      await clock.advance(0);
      call().onOpen?.();
    },
    async fail(error: Error, waitMs = 3000) {
      call().reject(error);
      await clock.advance(waitMs);
    },
  };
}

it('shows nothing until the last page is in, then watches from the list', async () => {
  const { cache, list, held, call } = await start();
  await list(5, [widget('a', 1)], 'more');
  expect([cache.listed, cache.problem, held(), call().continue]).toEqual([false, 'not listed yet', [], 'more']);
  await list(5, [widget('b', 2)]);
  expect([cache.listed, cache.problem, held()]).toEqual([true, undefined, ['a@1', 'b@2']]);
  expect(call()).toMatchObject({ verb: 'watch', resourceVersion: '5' });
});

it('starts the list again when its continue token has expired', async () => {
  const { list, fail, held, call } = await start();
  await list(5, [widget('gone', 1)], 'more');
  await fail(new ApiError(410));
  expect(call().continue).toBeUndefined();
  await list(9, [widget('b', 2)]);
  expect(held()).toEqual(['b@2']);
});

it('keeps only what trim leaves, from lists, watches and our own writes', async () => {
  const { cache, list, send } = await start(({ metadata }) => ({ metadata }));
  await list(5, [{ ...widget('a', 1), big: 1 }]);
  send('ADDED', { ...widget('b', 6), big: 1 });
  cache.remember({ ...widget('c', 7), big: 1 });
  expect([...cache.values()]).toEqual([widget('a', 1), widget('b', 6), widget('c', 7)]);
});

it('resumes from the last bookmark when the server ends the watch, with no new list', async () => {
  const { list, send, call, calls, changes, clock } = await start();
  await list(5, [widget('a', 1)]);
  send('MODIFIED', widget('a', 9));
  await clock.advance(40 * 60_000);
  send('BOOKMARK', { metadata: { resourceVersion: '40' } });
  call().resolve();
  await clock.advance(0);
  expect(calls.slice(2)).toMatchObject([{ verb: 'watch', resourceVersion: '40' }]);
  call().onOpen();
  send('DELETED', widget('a', 41));
  expect(changes).toEqual(['a ->1', 'a 1>9', 'a 9>-']);
});

it.each([
  { name: 'has nothing to say', afterMs: 75_000, end: (watch) => watch.resolve(), lists: 1 },
  { name: 'is cut whenever it is idle', afterMs: 50_000, end: (watch) => watch.reject(new Error('cut')), lists: 2 },
])('does not keep listing while the watch $name', async ({ afterMs, end, lists }) => {
  const { list, call, calls, clock, cache } = await start();
  await list(5, []);
  for (let i = 0; i < 20; i++) {
    await clock.advance(afterMs);
    end(call());
    await clock.advance(0);
    if (call().verb === 'list') await list(5, []);
    else call().onOpen();
  }
  expect([calls.filter(({ verb }) => verb === 'list').length, cache.problem]).toEqual([lists, undefined]);
});

it('lists once, when a watch that was long refused opens at last', async () => {
  const { list, fail, call, calls, clock, cache } = await start();
  await list(5, []);
  await fail(new ApiError(410));
  call().resolve({ items: [], resourceVersion: '6' });
  await clock.advance(0);
  for (let i = 0; i < 20; i++) await fail(new ApiError(403));
  expect(calls.filter(({ verb }) => verb === 'list')).toHaveLength(2);
  call().onOpen();
  await clock.advance(3000);
  expect([call().verb, cache.problem === undefined]).toEqual(['list', false]);
});

it.each([
  { name: '410', error: new ApiError(410) },
  { name: '504', error: new ApiError(504) },
  { name: 'a line that cannot be read', error: new UnreadableWatchError('too large') },
])('lists again after $name, and reports just what it missed', async ({ error }) => {
  const { list, fail, changes } = await start();
  await list(5, [widget('same', 1), widget('changed', 2), widget('deleted', 3)]);
  changes.length = 0;
  await fail(error);
  await list(20, [widget('same', 1), widget('changed', 12), widget('new', 13)]);
  expect(changes).toEqual(['changed 2>12', 'deleted 3>-', 'new ->13']);
});

describe('after a restore of etcd', () => {
  it.each([
    { name: 'is behind ours', version: 50 },
    { name: 'equals ours', version: 100 },
    { name: 'has passed ours', version: 200 },
  ])('goes back in time, and is not up before that, if the revision $name', async ({ version }) => {
    const { cache, list, fail, held, log } = await start();
    await list(100, [widget('a', 90), widget('b', 95)]);
    const states: unknown[] = [];
    cache.onStateChange(() => states.push([cache.problem, ...held()]));
    for (let i = 0; i < 3; i++) await fail(new Error('refused'));
    await list(version, [widget('a', 40), widget('back', 30)]);
    expect(states).toEqual([
      ['refused', 'a@90', 'b@95'],
      [undefined, 'a@40', 'back@30'],
    ]);
    expect(log.lines.filter(({ error }) => error)).toMatchObject([{ level: 'warn', error: 'refused' }]);
  });

  it('tells apart two states with one version', async () => {
    const { cache, list, fail } = await start();
    await list(100, [{ ...widget('a', 90), spec: 'undone' }]);
    await fail(new Error('refused'));
    await list(100, [{ ...widget('a', 90), spec: 'new' }]);
    expect(cache.get('a')).toMatchObject({ spec: 'new' });
  });

  it('does not take back its own old copy, and sheds a late reply within a minute', async () => {
    const { cache, list, fail, held, clock } = await start();
    await list(100, [widget('a', 90)]);
    const old = cache.get('a')!;
    await fail(new Error('refused'));
    await list(50, [widget('a', 40)]);
    cache.remember(old);
    expect(held()).toEqual(['a@40']);
    cache.remember(widget('a', 101));
    await clock.advance(60_000);
    await list(55, [widget('a', 52)]);
    expect(held()).toEqual(['a@52']);
  });
});

it('waits as long as a 429 on a watch asks', async () => {
  const { fail, call, calls, clock } = await start();
  call().resolve({ items: [], resourceVersion: '5' });
  await clock.advance(0);
  await fail(new ApiError(429, { details: { retryAfterSeconds: 4 } }), 3999);
  expect(calls).toHaveLength(2);
  await clock.advance(1000);
  expect(calls.map(({ verb }) => verb)).toEqual(['list', 'watch', 'watch']);
});

it('pauses longer after each watch that ends at once, but not after one that lasted', async () => {
  const { list, calls, call, clock } = await start();
  await list(5, []);
  for (const pause of [100, 200, 400, 800, 1600, 3000, 3000]) {
    const before = calls.length;
    call().resolve();
    await clock.advance(pause - 1);
    expect(calls).toHaveLength(before);
    await clock.advance(1);
    expect(calls).toHaveLength(before + 1);
    await list(5, []);
  }
  await clock.advance(75_000);
  const silent = call();
  silent.resolve();
  await clock.advance(0);
  expect(call()).not.toBe(silent);
});

it('says that the CRDs are missing, and does not keep a waiter when it stops', async () => {
  const { cache, fail, running } = await start();
  await fail(new ApiError(404));
  expect(cache.problem).toBe('the cluster does not know widgets: install the CRDs');
  stop.abort();
  await Promise.all([running, cache.untilListed()]);
  expect(cache.listed).toBe(false);
});

it('goes on when a listener throws', async () => {
  const { cache, list, held, log } = await start();
  const broken = () => {
    throw new Error('broken');
  };
  cache.onChange(broken);
  cache.onStateChange(broken);
  await list(5, [widget('a', 1), widget('b', 2)]);
  cache.onChange(broken);
  expect([held(), cache.problem]).toEqual([['a@1', 'b@2'], undefined]);
  expect(log.lines.map(({ error }) => error)).toEqual(Array(5).fill('broken'));
});

describe('our own write', () => {
  it('is not undone by older events', async () => {
    const { cache, list, send, changes } = await start();
    await list(5, []);
    cache.remember(widget('a', 10));
    send('ADDED', widget('a', 6));
    send('DELETED', widget('a', 7));
    send('ADDED', widget('a', 10));
    expect(changes).toEqual(['a ->10']);
  });

  it('does not bring back an object whose deletion came before the reply', async () => {
    const { cache, list, send, held } = await start();
    await list(5, [widget('a', 1)]);
    send('DELETED', widget('a', 7));
    cache.remember(widget('a', 6));
    expect(held()).toEqual([]);
  });

  it('is not undone by a list that was already under way', async () => {
    const { cache, list, fail, held } = await start();
    await list(5, [widget('a', 1)]);
    await fail(new ApiError(410));
    cache.remember(widget('a', 21));
    cache.remember(widget('b', 22));
    await list(20, [widget('a', 1)]);
    expect(held()).toEqual(['a@21', 'b@22']);
  });
});
