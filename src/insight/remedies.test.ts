import { expect, it } from '@jest/globals';
import { commandWriter } from '../cli/cluster/session.js';
import { nodeSummary } from './overview.js';
import { remedies } from './remedies.js';

function advice({ reasons = [], spec, status, ready = 'True', annotations, fences, holders = [], policy, state }) {
  const waitingFor = reasons.map((reason) => ({ reason, message: '' }));
  const phase = reasons.length > 0 ? 'Pending' : 'Idle';
  const record = { metadata: { name: 'a' }, spec, status: { phase, policy: 'p', agent: {}, waitingFor, ...status } };
  const node = { metadata: { name: 'a', annotations }, status: { conditions: [{ type: 'Ready', status: ready }] } };
  const situation = {
    name: 'a',
    node,
    record,
    summary: { ...nodeSummary(record), fences, ...(state && { state }) },
    holders,
    policy,
  };
  return remedies(situation);
}

const commands = ({ flags = {}, ...given }) => advice(given).map(({ words }) => commandWriter(flags)(...words));

const DRILL = { drill: { id: '1', fenceTemplate: { name: 't' } } };
const fence = (state: string) => [{ remediation: 'ns/a-1', state }];

it.each([
  { name: 'an idle node', want: 'rekindle reboot a' },
  { name: 'an idle node with no agent', status: { agent: undefined }, want: expect.stringContaining('get pods') },
  {
    name: 'a drill outside its window',
    reasons: ['Window'],
    spec: DRILL,
    want: 'rekindle fence drill a --template t --now',
  },
  { name: 'the stuck drain of a drill', reasons: ['Eviction'], spec: DRILL, want: 'rekindle fence drill a --cancel' },
  {
    name: 'a machine left off',
    ready: 'Unknown',
    state: 'Off',
    fences: fence('Succeeded'),
    want: 'rekindle fence power-on a',
  },
  { name: 'one whose remediation is deleted', ready: 'Unknown', want: 'rekindle fence power-on a' },
  {
    name: 'a drill that has failed',
    ...{ reasons: ['Boot'], status: { work: { drill: { ...DRILL.drill, verdict: { failure: 'It lived on' } } } } },
    want: 'rekindle fence check t',
  },
  {
    name: 'a drain that is already forced',
    ...{ reasons: ['DisruptionBudget'], spec: { request: { id: '1', force: true } } },
    want: 'rekindle reboot a --cancel',
  },
  {
    name: 'a dead node in a storm',
    ...{ ready: 'Unknown', status: { health: { policy: 'h', silence: {}, waitingFor: { reason: 'Storm' } } } },
    want: 'rekindle fence confirm a',
  },
  { name: 'a hold', reasons: ['Held'], want: 'rekindle release a' },
  { name: 'a halt', reasons: ['Halted'], want: 'rekindle resume p' },
  {
    name: 'a pause in the spec',
    ...{ reasons: ['Paused'], policy: { spec: { paused: true } } },
    want: `kubectl patch rebootpolicy p --type=merge -p '{"spec":{"paused":false}}'`,
  },
  {
    name: 'a window and an alert',
    reasons: ['Window', 'Prometheus', 'Budget'],
    want: 'rekindle reboot a --now --force',
  },
  {
    name: 'the stuck drain of an urgent request',
    ...{ reasons: ['DisruptionBudget'], spec: { request: { id: '1', ignoreSchedule: true } } },
    want: 'rekindle reboot a --now --force',
  },
  {
    name: 'a slot held by a dead node',
    ...{
      reasons: ['Budget'],
      holders: [
        { name: 'b', phase: 'Draining' },
        { name: 'c', phase: 'Idle', downSince: 't' },
      ],
    },
    want: 'rekindle unlock c',
  },
  {
    name: 'a slot held by a node that is only rebooting',
    ...{ reasons: ['Budget'], holders: [{ name: 'b', phase: 'Rebooting', downSince: 't' }] },
    want: 'rekindle explain b',
  },
  {
    name: 'a gate',
    ...{ reasons: ['Gate'], annotations: { 'gate.rekindle.dev/ceph': 'waiting', 'gate.rekindle.dev/dns': 'done' } },
    want: 'kubectl annotate --overwrite node a gate.rekindle.dev/ceph=done',
  },
  {
    name: 'a node that is not back',
    reasons: ['Failed'],
    status: { failure: {}, work: {} },
    want: 'rekindle unlock a',
  },
  { name: 'a failed reboot command', status: { failure: {} }, want: 'rekindle reboot a' },
  { name: 'a failed fence', ready: 'Unknown', fences: fence('Failed'), want: 'rekindle fence confirm a' },
  { name: 'a fence that is over', fences: fence('Succeeded'), want: 'kubectl delete far -n ns a-1' },
  { name: 'a reason of a newer controller', reasons: ['constructor'], want: 'rekindle status --watch' },
  {
    name: 'another cluster',
    ...{ reasons: ['Held'], flags: { context: 'prod', kubeconfig: '/my files/config' } },
    want: "rekindle release a --kubeconfig '/my files/config' --context prod",
  },
])('ends with the command for $name', ({ want, ...situation }) => {
  expect(commands(situation).at(-1)).toEqual(want);
});

it('gives one request for all that a request can override', () => {
  expect(commands({ reasons: ['Freeze', 'BlockingPod', 'Prometheus'] })).toEqual(['rekindle reboot a --now --force']);
});

it.each([
  { reason: 'Window', after: undefined, want: /^Reboot it without waiting for a window$/ },
  { reason: 'Window', after: [{ policy: 'c' }], want: /^Reboot it without waiting for a window or its canaries$/ },
  { reason: 'BlockingPod', after: [{ policy: 'c' }], want: /^Reboot it without waiting for its canaries, and despite/ },
])('says what a request passes by ($reason, after $after)', ({ reason, after, want }) => {
  expect(advice({ reasons: [reason], policy: { spec: { after } } })[0].purpose).toMatch(want);
});

it('calls a node down that no controller has marked so, unless it is still joining', () => {
  const node = { metadata: { name: 'a' }, status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } };
  const stateWith = (status) => nodeSummary({ metadata: { name: 'a' }, status }, [], node).state;
  expect([stateWith({ seenReady: true }), stateWith({})]).toEqual(['Down', 'Idle']);
});
