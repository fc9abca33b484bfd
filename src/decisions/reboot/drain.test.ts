import { expect, it } from '@jest/globals';
import { ownedBy, TOLERANT } from '../../../test/support/drain-facts.js';
import { at, factsOf, nodeOf, NOON, podOf, policyOf } from '../../../test/support/reboot-facts.js';
import { podsToLeave } from './drain.js';

const since = (...evictOnce: object[]) => ({ status: { work: { evictOnce } } });
const tolerant = { ...ownedBy('StatefulSet'), spec: TOLERANT };
const pinned = { managedFields: [{ fieldsV1: { 'f:spec': { 'f:nodeName': {} } } }] };
const earlier = { uid: 'earlier', name: 'default/p' };

it.each([
  { name: 'a bare pod', pod: {}, want: true },
  { name: "a ReplicaSet's pod", pod: ownedBy('ReplicaSet'), want: true },
  { name: 'a mirror pod', pod: { annotations: { 'kubernetes.io/config.mirror': 'x' } }, want: false },
  { name: "a DaemonSet's pod", pod: ownedBy('DaemonSet'), want: false },
  { name: "a DaemonSet's finished pod", pod: { ...ownedBy('DaemonSet'), phase: 'Failed' }, want: false },
  { name: 'a pod that has succeeded', pod: { phase: 'Succeeded' }, want: false },
  {
    name: 'the pod of a DaemonSet that is gone',
    pod: ownedBy('DaemonSet'),
    facts: { orphanedPods: new Set(['uid-p']) },
    want: true,
  },
  { name: 'a pod outside podSelector', pod: { labels: { keep: 'yes' } }, drain: { podSelector: '!keep' }, want: false },
  { name: 'a pod that is slow to stop', pod: { deletionTimestamp: at(-60_000) }, want: true },
  {
    name: 'the same past skipWaitForDeleteTimeout',
    pod: { deletionTimestamp: at(-60_000) },
    drain: { skipWaitForDeleteTimeout: '1m' },
    want: false,
  },
  {
    name: 'the same on a node that is down',
    pod: { deletionTimestamp: at(0) },
    facts: { node: nodeOf('a', { ready: 'Unknown' }) },
    want: false,
  },
  { name: 'our own pod with nowhere to go', pod: {}, facts: { ownPods: new Map([['uid-p', 'Stuck']]) }, want: false },
  { name: 'our own pod', pod: {}, facts: { ownPods: new Map([['uid-p', 'Movable']]) }, want: true },
  { name: 'a pod that tolerates the cordon', pod: tolerant, want: true },
  { name: 'the same once it is recorded', pod: tolerant, facts: since({ ...earlier, uid: 'uid-p' }), want: true },
  { name: 'its replacement of the same name', pod: tolerant, facts: since(earlier), want: false },
  { name: 'a replacement that names its node', pod: { ...ownedBy('Job'), ...pinned }, facts: since(), want: false },
  { name: 'a pod that the scheduler placed too late', pod: ownedBy('ReplicaSet'), facts: since(earlier), want: true },
  { name: 'a new pod with no owner', pod: pinned, facts: since(), want: true },
  { name: 'the same when it is made again', pod: pinned, facts: since(earlier), want: false },
  { name: 'the same when the record is full', pod: pinned, facts: since(...Array(300).fill({})), want: false },
])('$name must leave: $want', ({ pod, drain, facts, want }) => {
  const leaving = podsToLeave(factsOf({ ...facts, pods: [podOf('p', pod)] }), policyOf({ drain }), NOON);
  expect(leaving).toHaveLength(Number(want));
});
