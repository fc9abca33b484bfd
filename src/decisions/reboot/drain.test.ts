import { expect, it } from '@jest/globals';
import { at, factsOf, nodeOf, NOON, podOf, policyOf } from '../../../test/support/reboot-facts.js';
import { podsToLeave } from './drain.js';

const ownedBy = (kind: string) => ({
  ownerReferences: [{ apiVersion: 'apps/v1', kind, name: 'owner', controller: true }],
});
const work = { work: { startedAt: at(0) } };

it.each([
  { name: 'a bare pod', pod: {}, want: true },
  { name: "a ReplicaSet's pod", pod: ownedBy('ReplicaSet'), want: true },
  { name: 'a mirror pod', pod: { annotations: { 'kubernetes.io/config.mirror': 'x' } }, want: false },
  { name: "a DaemonSet's pod", pod: ownedBy('DaemonSet'), want: false },
  { name: "a DaemonSet's finished pod", pod: { ...ownedBy('DaemonSet'), phase: 'Failed' }, want: true },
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
  {
    name: 'our own pod',
    pod: { creationTimestamp: at(-5000) },
    facts: { ownPods: new Map([['uid-p', 'Movable']]), status: work },
    want: true,
  },
  {
    name: 'its successor on the same node',
    pod: { creationTimestamp: at(0) },
    facts: { ownPods: new Map([['uid-p', 'Movable']]), status: work },
    want: false,
  },
])('$name must leave: $want', ({ pod, drain, facts, want }) => {
  const leaving = podsToLeave(factsOf({ ...facts, pods: [podOf('p', pod)] }), policyOf({ drain }), NOON);
  expect(leaving).toHaveLength(Number(want));
});
