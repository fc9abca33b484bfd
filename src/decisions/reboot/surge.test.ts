import { expect, it } from '@jest/globals';
import { budgetOf, ownedBy, readyPod } from '../../../test/support/drain-facts.js';
import { podOf } from '../../../test/support/reboot-facts.js';
import { surgesIn, surgeText } from '../../api/surge.js';
import { raiseStep, restoreStep } from './surge.js';

const surge = { uid: 'u', namespace: 'default', name: 'web', replicas: 1 };
const on = (nodeName: string, more = {}) =>
  readyPod(nodeName, { ...ownedBy('ReplicaSet'), spec: { nodeName }, ...more });
const claim = (mode: string) => ({ metadata: { name: 'data' }, spec: { accessModes: [mode] } });
const setBy = (manager: string) => ({ managedFields: [{ manager, fieldsV1: { 'f:spec': { 'f:replicas': {} } } }] });

function deploymentOf(replicas: number, { spec = {}, status = {}, metadata = {} } = {}) {
  return {
    metadata: { uid: 'u', namespace: 'default', name: 'web', generation: 1, ...metadata },
    spec: { replicas, ...spec },
    status: { observedGeneration: 1, replicas, updatedReplicas: replicas, ...status },
  };
}

const refused = (text: string) => ({ kind: 'wait', note: expect.stringContaining(text) });

it.each([
  { name: 'one replica', want: { kind: 'raise', surge } },
  { name: 'a shared volume', facts: { claims: [claim('ReadWriteMany')] }, want: { kind: 'raise', surge } },
  { name: 'a ReadWriteOnce volume', facts: { claims: [claim('ReadWriteOnce')] }, want: refused('its claim data') },
  { name: 'Recreate', spec: { strategy: { type: 'Recreate' } }, want: refused('Recreate') },
  { name: 'no maxSurge', spec: { strategy: { rollingUpdate: { maxSurge: '0%' } } }, want: refused('maxSurge') },
  { name: 'a fixed node', spec: { template: { spec: { nodeName: 'a' } } }, want: refused('names the node') },
  { name: 'a rollout', status: { updatedReplicas: 0 }, want: refused('up to date') },
  { name: 'maxUnavailable: 0', facts: { budgets: [budgetOf({ maxUnavailable: 0 })] }, want: refused('would still') },
  { name: 'an earlier try', facts: { wasRaised: true }, want: refused('somebody else') },
  {
    name: 'a budget that is only spent for now',
    spec: { replicas: 2 },
    facts: { budgets: [budgetOf({ minAvailable: 1 }, { expectedPods: 2 })] },
    want: { kind: 'wait' },
  },
])('raising a Deployment with $name', ({ spec, status, facts, want }) => {
  const usual = { pods: [on('a')], budgets: [budgetOf({ minAvailable: 1 })], claims: [], wasRaised: false };
  expect(raiseStep({ ...usual, deployment: deploymentOf(1, { spec, status }), ...facts })).toEqual(want);
});

it.each([
  { name: 'its pod has yet to leave', step: 'Evicting', want: 'wait' },
  { name: 'its pod came back, and goes down with the node', step: 'Ordered', want: 'wait' },
  { name: 'the work is being undone', step: 'Releasing', want: 'restore' },
  { name: 'its pod has been replaced', step: 'Evicting', pods: [on('b'), on('c')], want: 'restore' },
  { name: 'the evicted pod is still counted', pods: [on('a', { deletionTimestamp: 'x' }), on('b')], want: 'wait' },
  {
    name: "another workload's pod is on the node",
    step: 'Evicting',
    pods: [podOf('x', { spec: { nodeName: 'a' } }), on('b'), on('c')],
    want: 'restore',
  },
  { name: 'the pod of a deleted Node still looks Ready', pods: [on('gone'), on('b')], want: 'wait' },
  { name: 'an autoscaler has raised it further', deployment: deploymentOf(3), want: 'forget' },
  { name: 'a person wants our number', deployment: deploymentOf(2, { metadata: setBy('kubectl') }), want: 'forget' },
  { name: 'it has been made anew', deployment: deploymentOf(2, { metadata: { uid: 'other' } }), want: 'forget' },
  { name: 'it was never scaled', deployment: deploymentOf(1), want: 'forget' },
])('a surge where $name: $want', ({ step, pods = [on('a'), on('b')], deployment, want }) => {
  const nodes = new Map([['a', step && { step, actions: [{ type: 'Drain' }] }], ['b'], ['c']]);
  const ours = deploymentOf(2, { metadata: setBy('rekindle-controller') });
  expect(restoreStep({ surge, deployment: deployment ?? ours, pods, nodes }).kind).toBe(want);
});

it('reads each stored surge by itself', () => {
  const data = {
    u: surgeText(surge),
    cut: '{"version":1',
    newer: surgeText(surge).replace('"version":1', '"version":2'),
  };
  expect(surgesIn({ data })).toEqual({ surges: [surge], unreadable: ['cut', 'newer'] });
});
