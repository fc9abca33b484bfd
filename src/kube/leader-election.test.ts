import { beforeEach, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { objectStore } from '../../test/support/object-store.js';
import { recordedLog } from '../../test/support/recorded-log.js';
import { childController, untilAborted } from '../utils/abort.js';
import { sleep } from '../utils/clock.js';
import { ManualClock } from '../../test/support/manual-clock.js';
import { LeaderElection, type Term } from './leader-election.js';
import { leases } from './lease.js';
import { apiForTerm } from './term-api.js';

const lease = { namespace: 'system', name: 'leader' };
const timing = { leaseDurationMs: 15_000, renewDeadlineMs: 10_000, retryPeriodMs: 2000 };
type Link = 'good' | 'refused' | 'silent' | 'replies lost' | 'slow replies';

let clock: ManualClock;
let store: ReturnType<typeof objectStore>;
let history: string[];
function reset() {
  [clock, store, history] = [new ManualClock(), objectStore(), []];
}
beforeEach(reset);

function candidate(identity: string, { place = undefined as string | undefined, skewMs = 0, windDownMs = 0 } = {}) {
  const self = {
    link: 'good' as Link,
    term: undefined as Term | undefined,
    stop: childController(),
    log: recordedLog(),
  };
  const overLink =
    (method: string) =>
    async (...args) => {
      const [{ signal, timeoutMs }, { link }] = [args.at(-1), self];
      if (link === 'refused') throw new Error('refused');
      const reply = link === 'silent' ? undefined : store.api[method](...args);
      reply?.catch(() => undefined);
      if (link === 'good') return reply;
      await sleep(clock, link === 'slow replies' ? timeoutMs - 1 : timeoutMs, signal);
      if (link === 'slow replies' && !signal?.aborted) return reply;
      throw new Error('no answer');
    };
  const api = { get: overLink('get'), create: overLink('create'), patch: overLink('patch') };
  const own = { now: () => clock.now() + skewMs, monotonic: () => clock.monotonic(), after: clock.after.bind(clock) };
  const election = new LeaderElection({ ...timing, api, clock: own, log: self.log, lease, identity, place });
  void election.run(self.stop.signal, async (term) => {
    self.term = term;
    history.push(`+${identity}@${clock.monotonic()}`);
    await untilAborted(term.signal);
    if (windDownMs) await sleep(clock, windDownMs);
    history.push(`-${identity}@${clock.monotonic()}`);
  });
  return self;
}

async function pair(first = {}, second = {}) {
  const a = candidate('a', { place: 'node-a', ...first });
  await clock.advance(1000);
  const b = candidate('b', { place: 'node-b', ...second });
  await clock.advance(0);
  return [a, b];
}

it('keeps one leader, even if the standby is an hour ahead', async () => {
  await pair({}, { skewMs: 3_600_000 });
  await clock.advance(120_000);
  expect(history).toEqual(['+a@0']);
  expect((await store.api.get(leases, lease))?.spec).toMatchObject({
    holderIdentity: 'a',
    renewTime: '2026-01-05T00:02:00.000000Z',
  });
});

it('gives one winner when two start at the same moment', async () => {
  const both = [candidate('a'), candidate('b')];
  await clock.advance(30_000);
  expect(history).toEqual(['+a@0']);
  expect(both[1].log.lines).toEqual([]);
});

it.each(['refused', 'silent'] as const)('ends the term at the deadline when calls are %s', async (link) => {
  const [a] = await pair();
  a.link = link;
  await clock.advance(30_000);
  expect(history).toEqual(['+a@0', '-a@10000', '+b@17000']);
});

it('keeps the term through one lost renewal', async () => {
  const [a] = await pair();
  a.link = 'replies lost';
  await clock.advance(2000);
  a.link = 'good';
  await clock.advance(60_000);
  expect(history).toEqual(['+a@0']);
});

describe('after a restore of etcd', () => {
  it('begins a new term', async () => {
    await pair();
    const { spec } = (await store.api.get(leases, lease))!;
    await clock.advance(10_500);
    await store.api.patch(leases, lease, { spec });
    await clock.advance(3000);
    expect(history).toEqual(['+a@0', '-a@12000', expect.stringMatching(/^\+/)]);
  });

  it('does not take a Lease that names it again, while the later leader may be at work', async () => {
    const [a, b] = await pair();
    const { spec } = (await store.api.get(leases, lease))!;
    a.link = 'refused';
    await clock.advance(20_000);
    a.link = 'good';
    await clock.advance(4000);
    b.link = 'refused';
    await store.api.patch(leases, lease, { spec: { leaseTransitions: null, ...spec } });
    await clock.advance(30_000);
    expect(history.map((entry) => entry.slice(0, 2))).toEqual(['+a', '-a', '+b', '-b', '+a']);
  });
});

it('counts the deadline from when a renewal was sent, not from its reply', async () => {
  const [a] = await pair();
  a.link = 'slow replies';
  await clock.advance(2000);
  a.link = 'silent';
  await clock.advance(12_000);
  expect(history).toEqual(['+a@0', '-a@12000']);
});

it('refuses every call after a pause of the process, before any timer has fired', async () => {
  const [{ term }] = await pair();
  const api = apiForTerm(store.api, term!);
  expect(await api.get(leases, lease)).toBeDefined();
  clock.freezeFor(9000);
  await expect(api.delete(leases, lease)).rejects.toThrow('not renewed in time');
  expect(await store.api.get(leases, lease)).toBeDefined();
});

it('abandons the calls that are under way when the term ends', async () => {
  const [a] = await pair();
  const hanging = { version: ({ signal }) => untilAborted(signal).then(() => signal.reason) };
  const call = apiForTerm(hanging, a.term!).version();
  a.stop.abort('stopping');
  expect(await call).toBe('stopping');
});

it('releases the Lease on a stop, but only after its work has ended', async () => {
  const [a] = await pair({ windDownMs: 4500 });
  a.stop.abort();
  await clock.advance(10_000);
  expect(history).toEqual(['+a@0', '-a@5500', '+b@7000']);
});

it('stops when the Lease is deleted, and nobody leads for one lease duration', async () => {
  await pair();
  await store.api.delete(leases, lease);
  await clock.advance(30_000);
  expect(history).toEqual(['+a@0', '-a@2000', '+b@19000']);
});

it('stops when someone else is written in, and leaves their Lease alone', async () => {
  await pair();
  await store.api.patch(leases, lease, { spec: { holderIdentity: 'other' } });
  await clock.advance(10_000);
  expect(history).toEqual(['+a@0', '-a@2000']);
  expect((await store.api.get(leases, lease))?.spec?.holderIdentity).toBe('other');
});

it('releases the Lease and passes the error on when its work fails', async () => {
  const election = new LeaderElection({ ...timing, api: store.api, clock, log: recordedLog(), lease, identity: 'a' });
  await expect(election.run(childController().signal, () => Promise.reject(new Error('bug')))).rejects.toThrow('bug');
  expect((await store.api.get(leases, lease))?.spec?.holderIdentity).toBeUndefined();
});

describe('a hand-over', () => {
  it('goes to a standby on another node', async () => {
    const [a] = await pair();
    candidate('neighbour', { place: 'node-a' });
    a.term!.requestHandOver();
    await clock.advance(60_000);
    expect(history).toEqual(['+a@0', '-a@4000', '+b@5000']);
    expect((await store.api.get(leases, lease))?.metadata.annotations).toEqual({});
  });

  it('does not happen without one, and the request lapses', async () => {
    const [a] = await pair({}, { place: 'node-a' });
    a.term!.requestHandOver();
    await clock.advance(35_000);
    candidate('late', { place: 'node-c' });
    await clock.advance(30_000);
    expect(history).toEqual(['+a@0']);
  });

  it.each(['node-a', undefined])('comes back to a leader on %s only if the successor has died', async (place) => {
    const [a, b] = await pair({ place });
    a.term!.requestHandOver();
    await clock.advance(2500);
    b.link = 'refused';
    await clock.advance(30_000);
    expect(history).toEqual(['+a@0', '-a@4000', '+a@22000']);
  });
});

it('never has two leaders, and has one again once the network is good', async () => {
  const happening = fc.constantFrom('good', 'refused', 'silent', 'replies lost', 'slow replies', 'hand over');
  const steps = fc.array(fc.tuple(fc.nat(2), happening, fc.nat(20_000)), { minLength: 5, maxLength: 15 });
  const holds = async (script: [number, Link | 'hand over', number][]) => {
    reset();
    const all = ['a', 'b', 'c'].map((name) => candidate(name, { place: name, windDownMs: 1000 }));
    for (const [who, what, pauseMs] of script) {
      if (what === 'hand over') all[who].term?.requestHandOver();
      else all[who].link = what;
      await clock.advance(pauseMs);
    }
    for (const each of all) each.link = 'good';
    await clock.advance(60_000);
    expect(history.map(([sign]) => sign).join('')).toMatch(/^(\+-)*\+$/);
  };
  await fc.assert(fc.asyncProperty(steps, holds), { seed: 1 });
});
