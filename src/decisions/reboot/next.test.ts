import { describe, expect, it } from '@jest/globals';
import { at, factsOf, nodeOf, NOON, podOf, policyOf } from '../../../test/support/reboot-facts.js';
import { withMarks } from './marks.js';
import { after, firstProgress, next } from './next.js';
import { wantedMarks } from './wanted-marks.js';

const REBOOT = [{ type: 'Drain' }, { type: 'Reboot' }];
const web = podOf('web', { labels: { app: 'web' } });

/** A node whose drain has begun, with its finalizer and marks in place. */
function draining(more = {}, work = {}) {
  const status = {
    agent: { bootId: 'first', due: true },
    work: {
      id: 'w',
      reason: 'due',
      policy: 'all',
      bootId: 'first',
      actions: REBOOT,
      step: 'Evicting',
      cordonedAt: at(0),
      ...work,
    },
  };
  const facts = factsOf({ status, granted: false, hasFinalizer: true });
  return { ...facts, node: withMarks(facts.node, wantedMarks(facts, NOON)), ...more };
}

/** One reconcile. Effects change nothing; `results` says what each returns, and `onStore` what happens meanwhile. */
function reconcile(start, { now = NOON, results = {}, onStore = {} } = {}) {
  let facts = start;
  let progress = firstProgress(facts.status, facts.evictions);
  const did: string[] = [];
  while (did.length < 10) {
    const decision = next({ ...facts, pods: progress.live?.pods ?? facts.pods, ...progress }, now);
    if (decision.kind === 'wait')
      return { did, until: decision.until, facts: { ...facts, evictions: progress.evictions } };
    const kind = decision.effect?.kind ?? 'store';
    if (kind === 'store') facts = { ...facts, status: decision.status, ...onStore };
    const answers = decision.effect?.pods?.map(({ metadata: { uid } }) => ({ uid, at: now }));
    progress = after(progress, {
      kind,
      live: { pods: [], at: now },
      round: { startedAt: now, answers },
      ...results[kind],
    });
    did.push(kind);
  }
  throw new Error(`it does not end: ${did.join(', ')}`);
}

it.each([
  { name: 'evicts from a cordoned node', more: {}, want: ['store', 'evict'] },
  {
    name: 'adds its finalizer and marks first',
    more: { hasFinalizer: false, node: nodeOf('a') },
    want: ['syncFinalizer', 'writeMarks', 'store'],
  },
  { name: 'changes no Node in a dry run', more: { node: nodeOf('a'), dryRun: true }, want: ['store'] },
  { name: 'evicts nothing while the pods cannot be seen', more: { podsProblem: 'down' }, want: ['store'] },
  { name: 'evicts nothing while the cluster cannot be seen', more: { clusterProblem: 'down' }, want: ['store'] },
  { name: 'evicts nothing from a node on hold', more: { spec: { hold: true } }, want: ['store'] },
])('a drain $name', ({ more, want }) => {
  expect(reconcile(draining({ pods: [web], ...more })).did).toEqual(want);
});

it.each([
  { boot: 'first', want: 'syncFinalizer' },
  { boot: 'earlier', want: 'store' },
])('lets a deleted NodeReboot go only once it knows the present boot: $boot', ({ boot, want }) => {
  const status = { records: { boot: { id: boot } } };
  const facts = factsOf({ status, granted: false, deleted: true, hasFinalizer: true, recordKeeping: 'Stored' });
  expect(reconcile(facts).did[0]).toBe(want);
});

it('does not evict a blocking pod that came while the status was being stored', () => {
  const policy = policyOf({ blockers: { podSelectors: ['app=job'] } });
  const onStore = { pods: [web, podOf('job', { labels: { app: 'job' } })] };
  expect(reconcile(draining({ pods: [web], policy, workPolicy: policy }), { onStore }).did).toEqual(['store']);
});

it('shows an effect that failed, and tries it again soon', () => {
  const results = { writeMarks: { problem: 'denied' } };
  const { did, until, facts } = reconcile(draining({ node: nodeOf('a') }), { results });
  expect([did, until - NOON]).toEqual([['writeMarks', 'store'], 2000]);
  expect(facts.status.waitingFor).toEqual([{ reason: 'Marks', message: 'denied' }]);
});

it('pauses for longer and longer between the evictions of a pod that stays', () => {
  const calls: number[] = [];
  for (let [facts, now] = [draining({ pods: [web] }), NOON]; now < NOON + 20_000;) {
    const ended = reconcile(facts, { now });
    if (ended.did.includes('evict')) calls.push(now - NOON);
    [facts, now] = [ended.facts, ended.until];
  }
  expect(calls).toEqual([0, 500, 1500, 3500, 7500, 12_500, 17_500]);
});

describe('an order', () => {
  it.each([
    {
      name: 'follows a live read and the Lease',
      results: {},
      did: ['readLive', 'takeLease', 'store'],
      step: 'Ordered',
    },
    {
      name: 'is not given if the live read finds a pod',
      results: { readLive: { live: { pods: [web], at: NOON } } },
      ...{ did: ['readLive', 'store', 'evict'], step: 'Evicting' },
    },
    {
      name: 'is not given without the Lease',
      results: { takeLease: { problem: 'taken' } },
      ...{ did: ['readLive', 'takeLease', 'store'], step: 'Evicting' },
    },
  ])('$name', ({ results, did, step }) => {
    const ended = reconcile(draining(), { results });
    expect([ended.did, ended.facts.status.work.step]).toEqual([did, step]);
  });
});

it.each([
  { name: 'is extended to the stored time', step: 'Ordered', leaseUntil: at(2000), want: 'extendLease' },
  { name: 'is left while it lasts long enough', step: 'Ordered', leaseUntil: at(1000), want: undefined },
  { name: 'is given up at the stored time', step: 'Ordered', leaseUntil: at(0), want: 'giveUpLease' },
  { name: 'is kept for an order that is about to be given', step: 'Evicting', want: undefined },
])('the Lease $name', ({ step, leaseUntil, want }) => {
  const facts = draining({ ourLeaseUntil: NOON + 1000, pods: [web], step }, { step, leaseUntil });
  expect(next(facts, NOON).effect?.kind).toBe(want);
});

it('sets no timer for a quiet node, whatever its windows', () => {
  const policy = policyOf({ schedule: { windows: [{ start: '22:00', end: '04:00' }] } });
  const { did, until } = reconcile(factsOf({ policy, status: { agent: { bootId: 'first', due: false } } }));
  expect([did, until]).toEqual([['store'], Infinity]);
});
