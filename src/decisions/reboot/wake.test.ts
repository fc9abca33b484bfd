import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { at, factsOf, nodeOf, NOON, podOf, policyOf } from '../../../test/support/reboot-facts.js';
import { MINUTE } from '../../utils/duration.js';
import { sameJson } from '../../utils/merge-patch.js';
import { availabilityOf } from './availability.js';
import { nextStatus } from './next-status.js';
import { mayStart } from './obstacles.js';
import { availabilityChangesAt, obstaclesChangeAt, statusChangesAt } from './wake.js';

// Each decision must stay the same until the time that wake.ts gives for it. Otherwise a node would sleep through it.

const HORIZON = NOON + 60 * MINUTE;
const seldom = (arbitrary) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 7 }, arbitrary);
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const offset = fc.noBias(fc.integer({ min: -5, max: 40 })).map((minutes) => minutes * MINUTE);
const time = offset.map(at);
const lock = offset.map((ms) => ({ description: 'locked', until: NOON + ms }));

const policy = fc.constantFrom(
  ...[
    {},
    { deadline: '13m', maxUptime: '1h' },
    { schedule: { windows: [{ start: '11:00', end: '12:20' }] }, lockTtl: '17m' },
    { schedule: { windows: [{ start: '12:20', end: '14:00' }] }, lockReleaseDelay: '7m', countCordoned: true },
    { drain: { skipWaitForDeleteTimeout: '3m' }, verify: { podSelectors: ['app=web'] } },
    { verify: { stableFor: '4m' }, escalation: { fenceTemplate: { name: 'ipmi' } }, rebootTimeout: '11m' },
  ].map((spec) => policyOf(spec)),
);

const work = fc
  .record({
    step: fc.constantFrom('Confirming', 'Delaying', 'Evicting', 'Settling', 'Ordered', 'Verifying'),
    ...{
      deadline: maybe(time),
      drainDeadline: maybe(time),
      volumeDeadline: maybe(time),
      backAt: time,
      stableSince: maybe(time),
    },
  })
  .map((fields) => ({
    ...{ id: 'w', reason: 'due', policy: 'all', bootId: 'first', actions: [{ type: 'Drain' }, { type: 'Reboot' }] },
    ...{ startedAt: at(-MINUTE), stepSince: at(0), orderedAt: at(0), ...fields },
    claimed: ['Ordered', 'Verifying'].includes(fields.step) || undefined,
  }));

const anyFacts = fc
  .record({
    policy,
    node: fc.record({
      ready: fc.constantFrom('True', 'True', 'False'),
      spec: fc.constantFrom(true, true, true, false).map((unschedulable) => ({ unschedulable })),
      creationTimestamp: fc.constantFrom(at(0), '2026-01-01T00:00:00Z'),
    }),
    spec: fc.record({ unlockedAt: seldom(time) }),
    status: fc.record({
      ...{ work: maybe(work), downSince: seldom(time), returnedAt: maybe(time) },
      backOff: seldom(fc.record({ until: time, message: fc.constant('') })),
      failure: seldom(fc.constant({ reason: 'RebootTimedOut', message: '', at: at(-MINUTE), bootId: 'first' })),
    }),
    ...{ foreignLease: seldom(lock), kuredLock: seldom(lock), effectProblem: seldom(fc.constant('denied')) },
    ...{ deletionTimestamp: maybe(time), fencedAt: seldom(time) },
  })
  .map(({ node, status, kuredLock, deletionTimestamp, fencedAt, ...more }) => {
    const ready = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
    const fence = { metadata: { name: 'a' }, status: { fencing: { phase: 'Finished', bootId: 'first', fencedAt } } };
    return factsOf({
      ...more,
      granted: false,
      node: nodeOf('a', node),
      status: { ...status, agent: { bootId: 'first', due: true, bootedAt: at(-37 * MINUTE) } },
      pods: [{ ...podOf('web', { labels: { app: 'web' }, deletionTimestamp }), status: ready }],
      kuredLocks: kuredLock ? [kuredLock] : [],
      remediations: fencedAt ? [fence] : [],
    });
  });

/** As the reconciler leaves it: with nothing more to store. */
function atRest(facts) {
  const status = nextStatus(facts, NOON);
  return sameJson(status, facts.status) ? facts : atRest({ ...facts, status });
}

// Making them costs more than a check does, so the checks share them.
const samples = fc.sample(anyFacts, { seed: 1, numRuns: 1500 }).map(atRest);

it.each([
  { name: 'the status', decide: nextStatus, changesAt: statusChangesAt },
  { name: 'the availability', decide: availabilityOf, changesAt: availabilityChangesAt },
  { name: 'whether a node may start', decide: mayStart, changesAt: obstaclesChangeAt },
])('$name does not change before its time', ({ decide, changesAt }) => {
  let changes = 0;
  const keepsItsTime = (facts) => {
    const first = decide(facts, NOON);
    for (let now = NOON; now < HORIZON;) {
      now = Math.min(changesAt(facts, now), HORIZON);
      if (!sameJson(decide(facts, now - 1), first)) return false;
      if (!sameJson(decide(facts, now), first)) return ++changes > 0;
    }
    return true;
  };
  expect(samples.find((facts) => !keepsItsTime(facts))).toBeUndefined();
  expect(changes).toBeGreaterThan(50);
});
