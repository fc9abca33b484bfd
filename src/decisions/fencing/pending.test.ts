import { expect, it } from '@jest/globals';
import { at, device, fencingFacts, NOW } from '../../../test/support/fencing-facts.js';
import { after } from './after.js';
import { farWait } from './far-lease.js';
import { next } from './next.js';

const facts = ({ state = {}, settings = {}, ...more } = {}) =>
  fencingFacts({
    state: { phase: 'Pending', ...state },
    settings: { ...fencingFacts().settings, ...settings },
    ...more,
  });
const checked = { startChecks: { action: 'reboot', earlierStarts: [NOW - 1000] } };
const cutShort = (seconds: number) => {
  const switched = [{ path: '', power: 'Unknown', restore: 'Owed', watchUntil: at(seconds) }];
  return [{ key: 'own/other', state: { phase: 'PoweringOn', retryAt: at(60), method: 'Unconfirmed', switched } }];
};
const busy = [{ key: 'own/other', state: { phase: 'PoweringOff', nodeName: 'n' } }];
const waits = (reason: string) => ({ state: { waiting: { reason } } });
const machine = { ownerReferences: [{ kind: 'Machine', apiVersion: 'cluster.x-k8s.io/v1' }] };

// prettier-ignore
it.each([
  { name: 'plans first', given: { state: { levels: undefined } }, want: { effect: { type: 'plan' } } },
  { name: 'then checks', given: {}, want: { effect: { type: 'checkStart', readsFarLeases: true } } },
  { name: 'then starts', given: { recent: checked }, want: { effect: { type: 'start', started: { phase: 'PoweringOff', startedAt: at(0) } } } },
  { name: 'stores a node that only a Machine gives before it locks it', given: { recent: checked, metadata: machine }, want: { kind: 'store' } },
  { name: 'waits for another fence of the node', given: { recent: checked, peers: busy }, want: waits('OtherRemediationActive') },
  { name: "and for an agent's own cycle that may still land", given: { recent: checked, peers: cutShort(1) }, want: waits('OtherRemediationActive') },
  { name: 'but not once it cannot', given: { recent: checked, peers: cutShort(-1) }, want: { effect: { type: 'start' } } },
  { name: 'with no more requests', given: { peers: busy, state: { waiting: { reason: 'OtherRemediationActive', message: 'own/other is fencing the same node.' } } }, want: { kind: 'wait' } },
  { name: 'keeps to the limit of a node', given: { recent: checked, settings: { brakes: { maxPerNode: 1, perNodePeriodMs: 2000 } } }, want: waits('NodeFenceLimit') },
  { name: 'starts nothing in a dry run', given: { recent: checked, settings: { dryRun: true } }, want: waits('DryRun') },
  { name: 'nor goes on with a fence', given: { state: { phase: 'PoweringOff' }, settings: { dryRun: true } }, want: waits('DryRun') },
  { name: 'but clears a timer that has run out', given: { state: { phase: 'PoweringOn', released: true, liftTaintsAt: at(-1) }, settings: { dryRun: true } }, want: { state: { liftTaintsAt: undefined } } },
  { name: 'pauses after a start that failed', given: { recent: checked, state: { retryAt: at(1) } }, want: { kind: 'wait', until: NOW + 1000 } },
  { name: 'does not switch its own machine off', given: { recent: checked, settings: { controllerNode: 'n' } }, want: { effect: { type: 'requestHandOver' } } },
  { name: 'ends when the Node is replaced', given: { node: undefined }, want: { state: { failure: { reason: 'RemediationFinishedNodeNotFound' } } } },
])('$name', ({ given, want }) => {
  expect(next(facts(given))).toMatchObject(want);
});

it.each([
  { main: device({ action: 'off' }), want: { recent: { startChecks: { action: 'off' } } } },
  { main: { faults: [{ path: 'spec', message: 'is bad' }] }, want: { state: { failure: { reason: 'InvalidSpec' } } } },
  { main: { wait: { reason: 'SecretUnavailable' } }, want: waits('SecretUnavailable') },
])('the main device resolves to $main', ({ main, want }) => {
  const effect = { type: 'checkStart', main: { parameters: {} } };
  expect(after(facts(), effect, { value: { main, farLeases: [], earlierStarts: [] } })).toMatchObject(want);
});

// prettier-ignore
it.each([
  { name: "in the remediation's namespace", lease: { namespace: 'own' }, want: true },
  { name: 'in a trusted one', lease: {}, want: true },
  { name: 'anywhere else', lease: { namespace: 'default' }, want: false },
  { name: 'that may still be renewed', lease: { unchangedForMs: 14_999 }, want: true },
  { name: 'that was seen to expire', lease: { unchangedForMs: 15_000 }, want: false },
  { name: 'that was last written a minute ago', lease: { storedAt: NOW - 60_000 }, want: true },
  { name: 'or an hour ago', lease: { storedAt: NOW - 3_600_000 }, want: false },
])('a Lease of fence-agents-remediation $name stops a fence: $want', ({ lease, want }) => {
  const found = { namespace: 'far', name: 'x', durationMs: 15_000, unchangedForMs: 0, ...lease };
  expect(farWait([found], facts().remediation, ['far']) !== undefined).toBe(want);
});
