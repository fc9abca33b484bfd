import { describe, expect, it } from '@jest/globals';
import { at, fencingFacts, nodeWith, NOW, UNKNOWN } from '../../../test/support/fencing-facts.js';
import { FENCING_TAINTS } from '../../api/fencing-vocabulary.js';
import { after } from './after.js';
import { next } from './next.js';
import { choosePods, mayHaveJustDeleted } from './pods.js';

const MONOTONIC = fencingFacts().monotonic;
const releasing = {
  ...{ phase: 'Releasing', proof: 'Status', strategy: 'OutOfServiceTaint', releaseDeadline: at(100) },
  taints: FENCING_TAINTS.map(({ key }) => key),
};
const facts = ({ state = {}, ...more } = {}) =>
  fencingFacts({ state: { ...releasing, ...state }, recent: { provenAt: MONOTONIC }, ...more });
const pod = (name: string, kind = 'StatefulSet', metadata = {}, tolerations = []) => ({
  metadata: { name, uid: name, ownerReferences: [{ apiVersion: 'apps/v1', kind, controller: true }], ...metadata },
  spec: { tolerations },
});
const lastPod = { name: 'db-0', uid: 'db-0' };
const lagging = { cacheLagsUntil: MONOTONIC + 5000 };
const [tainted, rebooted] = [nodeWith({ taints: FENCING_TAINTS }), nodeWith({ bootID: 'second' })];

// prettier-ignore
it.each([
  { name: 'begins with the pods, not the taints', given: {}, want: { effect: { type: 'listPods' } } },
  { name: 'asks the device again after a wait', given: { recent: {} }, want: { effect: { type: 'openSession', purpose: 'status' } } },
  { name: 'and after a minute without one', given: { recent: { provenAt: MONOTONIC - 60_000, pods: [] } }, want: { effect: { type: 'openSession' } } },
  { name: 'reads the Lease again where no device can tell', given: { state: { proof: 'Person' }, recent: {} }, want: { effect: { type: 'readLease' } } },
  { name: 'and where the device has just told', given: { recent: { isStillOff: true } }, want: { effect: { type: 'readLease' } } },
  { name: 'looks for a replacement before the taints', given: { memory: { deletion: { ...lagging, lastPod } } }, want: { effect: { type: 'findPod' } } },
  { name: 'waits where there is none to look for', given: { memory: { deletion: lagging } }, want: { kind: 'wait', until: NOW + 5000 } },
  { name: 'waits for the deletions of another remediation too', given: { memory: { deletion: {} }, othersDeletedAt: MONOTONIC - 19_000 }, want: { kind: 'wait', until: NOW + 1000 } },
  { name: 'taints when the wait is over', given: { memory: { deletion: { cacheLagsUntil: MONOTONIC, lastPod } } }, want: { effect: { type: 'addTaints' } } },
  { name: 'asks the device again before that', given: { memory: { deletion: {} }, recent: {} }, want: { effect: { type: 'openSession' } } },
  { name: 'taints although a pod cannot be deleted', given: { memory: { deletion: { retryAt: NOW + 1 } } }, want: { effect: { type: 'addTaints' } } },
  { name: 'but not while one is left to an eviction', given: { memory: { deletion: { retryAt: NOW + 1, awaitsEviction: true } } }, want: { kind: 'wait' } },
  { name: 'then waits for the volumes', given: { node: tainted, memory: { deletion: {} } }, want: { state: { volumesDeadline: at(30) } } },
  { name: 'is done at once with ResourceDeletion', given: { state: { strategy: 'ResourceDeletion' }, memory: { deletion: lagging } }, want: { state: { released: true } } },
  { name: 'leaves the pods of a node that is back from a cycle', given: { state: { proof: 'ExitCode' }, node: rebooted }, want: { state: { failure: { reason: 'NodeStillRunning' } } } },
  { name: 'needs no taints if they were gone by then', given: { state: { proof: 'ExitCode' }, node: rebooted, memory: { deletion: lagging } }, want: { state: { released: true } } },
  { name: 'drops a confirmation when the node boots', given: { state: { proof: 'Person' }, node: rebooted }, want: { state: { failure: { reason: 'NodeStillRunning' } } } },
])('$name', ({ given, want }) => {
  expect(next(facts(given))).toMatchObject(want);
});

// prettier-ignore
it.each([
  { name: 'pods with new names need no wait', effect: { pods: [pod('web-x', 'ReplicaSet')] }, want: {} },
  { name: "a StatefulSet's need its replacement", effect: { pods: [], last: pod('db-0') }, want: { cacheLagsUntil: MONOTONIC + 20_000, lastPod } },
  { name: "an operator's need the whole wait", effect: { pods: [pod('pg-1', 'Cluster')] }, want: { cacheLagsUntil: MONOTONIC + 20_000 } },
  { name: 'so do those that a former leader may have deleted', effect: { pods: [] }, memory: { inheritedRelease: true }, want: { cacheLagsUntil: MONOTONIC + 20_000 } },
  { name: 'and those whose deletion failed', effect: { pods: [pod('pg-1', 'Cluster')] }, errors: ['timed out'], want: { cacheLagsUntil: MONOTONIC + 20_000, failures: 1, retryAt: NOW + 2000 } },
  { name: 'once more when they prove to be gone', effect: { pods: [] }, memory: { deletion: { ...lagging, failures: 1 } }, want: { cacheLagsUntil: MONOTONIC + 20_000 } },
])('before the taints, $name', ({ effect, memory = {}, errors = [], want }) => {
  expect(after(facts({ memory }), { type: 'deletePods', ...effect }, { value: errors }).memory.deletion).toEqual(want);
});

it.each([
  { errors: ['refused'], want: MONOTONIC + 20_000 },
  { errors: ['refused', 'refused'], want: MONOTONIC + 5000 },
])('only a deletion that worked puts the taints off again: $errors', ({ errors, want }) => {
  const effect = { type: 'deletePods', pods: [pod('db-1')], last: pod('db-0') };
  const { memory } = after(facts({ memory: { deletion: { ...lagging, failures: 2 } } }), effect, { value: errors });
  expect(memory.deletion.cacheLagsUntil).toBe(want);
});

it.each([
  { uid: undefined, waits: true },
  { uid: 'db-0', waits: true },
  { uid: 'new', waits: false },
])('a pod with the UID $uid in place of the last one: waits $waits', ({ uid, waits }) => {
  const outcome = after(facts({ memory: { deletion: { ...lagging, lastPod } } }), { type: 'findPod' }, { value: uid });
  expect(outcome).toEqual(waits ? { waitUntil: NOW + 250 } : { memory: { deletion: {} } });
});

it.each([
  { status: { power: 'Off' }, state: { method: 'Fabric' }, want: { recent: { provenAt: MONOTONIC } } },
  { status: { power: 'Off' }, want: { recent: { isStillOff: true } } },
  { status: { power: 'PartlyOn' }, want: { state: { failure: { reason: 'NodeStillRunning' } } } },
  { status: UNKNOWN, want: { state: { retryAt: at(2) } } },
  { status: UNKNOWN, state: { releaseDeadline: at(0) }, want: { state: { failure: { reason: 'ReleaseFailed' } } } },
])('a device that is asked again and says $status.power', ({ status, state, want }) => {
  const effect = { type: 'readPower', why: 'beforeRelease' };
  expect(after(facts({ state }), effect, { value: [{ path: '', status }] })).toMatchObject(want);
});

// prettier-ignore
it.each([
  { name: 'is as it was', memory: { silence: { renewTime: at(-9) } }, want: { recent: { provenAt: MONOTONIC } } },
  { name: 'has been renewed', memory: { silence: { renewTime: at(-19) } }, want: { state: { failure: { reason: 'NodeStillRunning' } } } },
  { name: 'is new to this leader, which waits for a missed renewal', memory: {}, want: { waitUntil: NOW + 2000 } },
])('with no device to ask, a Lease that $name', ({ memory, want }) => {
  const value = { askedAt: MONOTONIC, renewTime: at(-9), node: nodeWith({ ready: 'True' }) };
  const given = facts({ state: { proof: 'ExitCode' }, memory, recent: {} });
  expect(after(given, { type: 'readLease', why: 'beforeRelease' }, { value })).toMatchObject(want);
});

it('a confirmation in mid-release does not bring the taints forward', () => {
  const effect = { type: 'readLease', why: 'confirmation' };
  const { memory } = after(facts({ memory: { deletion: lagging } }), effect, { value: { node: nodeWith() } });
  const deleted = after(facts({ memory }), { type: 'deletePods', pods: [] }, { value: [] });
  expect(next(facts({ memory: deleted.memory }))).toEqual({ kind: 'wait', until: NOW + 20_000 });
});

it('a node that is back while its device is still off shows a wrong plug', () => {
  const state = { switched: ['', 'another level'].map((path) => ({ path, power: 'Off', restore: 'Never' })) };
  const given = facts({ state, memory: { silence: { renewTime: at(-60) } }, recent: { isStillOff: true } });
  expect(after(given, { type: 'readLease', why: 'beforeRelease' }, { value: { renewTime: at(-1) } })).toMatchObject({
    state: { phase: 'PoweringOn', switched: Array(2).fill({ restore: 'Owed', wrongMachine: true }) },
  });
});

it.each([
  { state: { phase: 'Releasing', fencedAt: at(-99) }, want: true },
  { state: { phase: 'Finished', fencedAt: at(-99), finishedAt: at(-24) }, want: true },
  { state: { phase: 'Finished', fencedAt: at(-99), finishedAt: at(-25) }, want: false },
  { state: { phase: 'Finished', finishedAt: at(0) }, want: false },
])('a former leader may just have deleted pods: $state', ({ state, want }) => {
  expect(mayHaveJustDeleted(state, NOW)).toBe(want);
});

describe('the choice of pods', () => {
  it('deletes last the pod that a StatefulSet replaces first', () => {
    const pods = [
      pod('db-10'),
      pod('db-2'),
      pod('db-1', 'StatefulSet', { finalizers: ['x'] }),
      pod('web-0', 'ReplicaSet'),
    ];
    expect(choosePods(pods, nodeWith(), 'OutOfServiceTaint', NOW).last).toBe(pods[1]);
  });

  const tolerations = [{ key: 'unreachable', operator: 'Exists', tolerationSeconds: 300 }];
  const marked = (seconds: number) => ({ deletionTimestamp: at(seconds + 30), deletionGracePeriodSeconds: 30 });
  // prettier-ignore
  it.each([
    { name: 'long before its eviction', dueIn: 26, waits: false },
    { name: 'too shortly before it for a lagging cache', dueIn: 25, waits: true },
    { name: 'while it is overdue', dueIn: -59, waits: true },
    { name: 'when it is plain that none is coming', dueIn: -60, waits: false },
    { name: 'once the eviction has marked it', dueIn: -10, metadata: marked(-2), waits: false },
    { name: 'if a second eviction is under way', dueIn: -10, metadata: marked(-2), more: [{ key: 'x', effect: 'NoExecute', timeAdded: at(-3) }], waits: true },
    { name: 'if something else marked it earlier', dueIn: -10, metadata: marked(-200), waits: true },
    { name: 'if its replacement gets a new name', dueIn: 0, kind: 'ReplicaSet', waits: false },
  ])('leaves a pod to Kubernetes $name: $waits', ({ dueIn, kind, metadata, more = [], waits }) => {
    const node = nodeWith({ taints: [{ key: 'unreachable', effect: 'NoExecute', timeAdded: at(dueIn - 300) }, ...more] });
    const { pods, awaitsEviction } = choosePods([pod('db-0', kind, metadata, tolerations)], node, 'ResourceDeletion', NOW);
    expect([pods.length, awaitsEviction]).toEqual([Number(!waits), waits]);
  });
});
