import { expect, it } from '@jest/globals';
import { controllerWarning } from '../../insight/controller-health.js';
import { overview } from '../../insight/overview.js';
import { commandWriter } from '../cluster/session.js';
import { plainText } from '../terminal/layout.js';
import { statusView } from './view.js';

const NOW = Date.parse('2026-01-05T12:00:00Z');
const ago = (minutes: number) => new Date(NOW - minutes * 60_000).toISOString();
const record = (name: string, status = {}, spec = {}) => ({ metadata: { name }, spec, status });
const pending = (reason: string, message: string) => ({
  phase: 'Pending',
  dueSince: ago(90),
  waitingFor: [{ reason, message }],
});
const policy = (status = {}) => ({
  metadata: { name: 'workers' },
  status: { nodes: 5, due: 1, slots: 2, unavailable: 2, nextWindow: { open: true, end: ago(-200) }, ...status },
});

function view(records, { policies = [policy()], remediations = [], nodes, templates, ...options } = {}) {
  const seen = overview({ records, policies, remediations, nodes, templates }, []);
  return plainText(statusView(seen, { now: NOW, width: 80, ...options }, commandWriter({}))).replace(/ +$/gm, '');
}

it('shows a small cluster whole, the most urgent node first', () => {
  const records = [
    record('node-10'),
    record('node-9', {}, { hold: true }),
    record(
      'node-3',
      pending('Budget', 'All slots of policy workers are held by node-1 (in progress), node-2 (not Ready)'),
    ),
    record('node-2', { phase: 'Idle', downSince: ago(12) }),
    record('node-1', { phase: 'Failed', failure: { reason: 'RebootTimedOut', message: 'No new boot', at: ago(3) } }),
  ];
  expect(view(records)).toBe(`POLICY   STATE   NODES  DUE  SLOTS USED  WINDOW
workers  Active  5      1    2 of 2      closes in 3h20m

NODE     PHASE    FOR    DETAIL
node-1   Failed   3m     RebootTimedOut: No new boot
node-2   Down     12m    Not Ready
node-3   Pending  1h30m  Budget: All slots of policy workers are held by node-1
                         (in progress), node-2 (not Ready)
node-9   Idle     -      Held
node-10  Idle     -

5 nodes: 2 Idle, 1 Pending, 1 Failed, 1 Down
To see why, and what to do: rekindle explain node-1`);
});

it('fits 5,000 nodes on one screen, and hides no reason', () => {
  const statusOf = (i: number) => (i < 1000 ? {} : pending(i === 4999 ? 'BlockingPod' : 'Budget', 'why'));
  const records = Array.from({ length: 5000 }, (_, i) => record(`node-${i}`, statusOf(i)));
  const lines = view(records).split('\n');
  expect(lines.length).toBeLessThan(24);
  expect(lines).toEqual(
    expect.arrayContaining(['3989  Pending  Budget (such as node-1010)', '1     Pending  BlockingPod (node-4999)']),
  );
  expect(view(records, { all: true }).match(/^node-/gm)).toHaveLength(5000);
});

it('names the holders of the slots to a node far back in the queue', () => {
  const slotHolders = ['a', 'b', 'c', 'd'].map((node) => ({ node, reason: node === 'a' ? 'NotReady' : 'InProgress' }));
  const waiter = record('z', { policy: 'workers', ...pending('Budget', 'All slots are in use') });
  expect(view([waiter], { policies: [policy({ slotHolders, unavailable: 50 })], width: Infinity })).toContain(
    'held by a (not ready), b (in progress), c (in progress) and 47 more',
  );
});

it('warns of a halt, a missing policy and a machine that was left off', () => {
  const halted = policy({ haltedAt: ago(1), failures: [{ node: 'b' }, { node: 'a' }] });
  expect(view([], { policies: [halted] })).toMatch(/^! Policy workers has halted after failures on a, b\./);
  const fencing = { nodeName: 'c', phase: 'Finished', switched: [{ restore: 'Abandoned' }] };
  const remediations = [{ metadata: { namespace: 'ns', name: 'x' }, status: { fencing } }];
  expect(view([], { policies: [], remediations })).toMatch(/no RebootPolicy.*\n! Fencing could not switch c on again/);
});

it.each([
  { name: 'the wrong machine', identity: 'WrongMachine', generation: 1, want: true },
  { name: 'the right machine', identity: 'Verified', generation: 1, want: false },
  { name: 'the wrong machine before an edit', identity: 'WrongMachine', generation: 2, want: false },
])('judges a device check that found $name', ({ identity, generation, want }) => {
  const deviceCheck = { observedGeneration: 1, nodes: { a: { identity } } };
  const text = view([record('a')], { templates: [{ metadata: { generation }, status: { deviceCheck } }] });
  expect(text.startsWith('! The last device check found the wrong machine for a.')).toBe(want);
});

it('warns of a policy that is not valid', () => {
  const policies = [policy({ conditions: [{ type: 'Valid', status: 'False', message: 'Bad zone' }] })];
  expect(view([], { policies })).toMatch(/^! Policy workers is not valid, and starts nothing: Bad zone\n/);
});

it.each([
  { renewals: [], want: undefined },
  { renewals: [0.5, 600], want: undefined },
  { renewals: [12], want: expect.stringContaining('for 12m') },
])('judges the controller by renewals $renewals minutes ago', ({ renewals, want }) => {
  const leases = renewals.map((minutes) => ({ metadata: {}, spec: { renewTime: ago(minutes) } }));
  expect(controllerWarning(leases, NOW)).toEqual(want);
});

const down = { phase: 'Idle', downSince: ago(12) };
const fence = (
  succeeded: string,
  fencing: object,
  poweredOn = { status: 'False', message: 'Not on.' },
  reason = 'Because',
) => ({
  metadata: { namespace: 'ns', name: 'a', creationTimestamp: ago(10) },
  status: {
    conditions: [
      { type: 'Succeeded', status: succeeded, reason, message: 'So it ended.' },
      { type: 'PoweredOn', ...poweredOn },
    ],
    fencing: { nodeName: 'a', phase: 'Finished', finishedAt: ago(9), ...fencing },
  },
});
const switched = (power: string, restore: string) => ({ switched: [{ power, restore }] });
const leftOff = { metadata: { name: 'a', annotations: { 'rekindle.dev/left-off': '{}' } } };

it.each([
  { name: 'a dead node', status: down, want: /^a +Down +12m +Not Ready/m },
  {
    name: 'a dead node that is due',
    status: { ...pending('NodeNotReady', 'x'), downSince: ago(12) },
    want: /^a +Down +12m/m,
  },
  {
    name: 'a machine that is meant to stay off',
    ...{
      status: down,
      remediations: [fence('True', { leaveOff: true, fencedAt: ago(9), ...switched('Off', 'Never') })],
    },
    want: /^a +Off .*Power: Not on/m,
  },
  {
    name: 'one that was left off a moment ago, and is still Ready',
    status: { health: { silence: { since: ago(1) }, waitingFor: { reason: 'Remediation', message: 'x' } } },
    remediations: [fence('True', { leaveOff: true, fencedAt: ago(1), ...switched('Off', 'Never') })],
    want: /^a +Off /m,
  },
  {
    name: 'a machine that does not come on',
    status: { ...down, phase: 'Fencing' },
    remediations: [fence('True', { phase: 'PoweringOn', failures: 2, ...switched('Off', 'Owed') })],
    want: /^a +Off .*Power: Not on/m,
  },
  {
    name: 'a machine that a deleted remediation left off',
    status: down,
    nodes: [leftOff],
    want: /^! .* a on again[^]*^a +Off .*by hand/m,
  },
  {
    name: 'a fence that failed, and still owes a power-on',
    status: { ...down, phase: 'Fencing' },
    remediations: [fence('False', { phase: 'PoweringOn', ...switched('Unknown', 'Owed') })],
    want: /^a +FenceFailed .*The fence failed[^]*1 node: 1 FenceFailed/m,
  },
  {
    name: 'a fence that was called off',
    status: { phase: 'Fencing' },
    remediations: [
      fence('False', { phase: 'PoweringOn', ...switched('Unknown', 'Owed') }, undefined, 'RemediationDeleted'),
    ],
    want: /^a +Fencing .*The fence was called off/m,
  },
  {
    name: 'a node that is cut off from its storage',
    ...{
      status: down,
      remediations: [fence('True', { method: 'Fabric', leaveOff: true, ...switched('Off', 'Never') })],
    },
    want: /^a +Down /m,
  },
  {
    name: 'a node that is back after a failed fence',
    ...{ status: { phase: 'Idle' }, remediations: [fence('False', switched('Unknown', 'Abandoned'))] },
    want: /^a +Idle /m,
  },
  {
    name: 'a machine that may be off, and whose Node is gone',
    status: {},
    remediations: [
      { ...fence('True', { nodeName: 'b', ...switched('Off', 'Owed') }), metadata: { namespace: 'ns', name: 'b' } },
    ],
    want: /^! The Node b is gone, and a fence may have left its machine off/m,
  },
  { name: 'a node in its reboot', status: { ...down, phase: 'Rebooting' }, want: /^a +Rebooting /m },
])('has the right word for $name', ({ status, want, ...more }) => {
  expect(view([record('a', status)], { ...more, width: Infinity })).toMatch(want);
});

it.each([20, 400])('keeps the end of a message of %i sentences at 80 columns', (sentences) => {
  const message = `${'A pod is in the way. '.repeat(sentences)}Retry at 22:00`;
  const lines = view([record('a', pending('BackOff', message))]).split('\n');
  expect(lines.join(' ').replace(/ +/g, ' ')).toContain('Retry at 22:00');
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(80);
  expect(lines.length).toBeLessThan(24);
});

it('adds a hint to what an IPMI agent says of a wrong password', () => {
  const lastError =
    'fence_ipmilan off exited with 1: Failed: Unable to obtain correct plug status or plug is not available';
  const remediations = [fence('Unknown', { phase: 'PoweringOff', lastError })];
  expect(view([record('a', down)], { remediations, width: Infinity })).toContain('wrong user name or password');
});

it("shows the device's error while a fence waits", () => {
  const waiting = fence('Unknown', { phase: 'PoweringOff', lastError: 'no route to host' });
  waiting.status.conditions.push({ type: 'Waiting', status: 'True', message: 'No attempt is left.' });
  expect(view([record('a', down)], { remediations: [waiting], width: Infinity })).toContain('no route to host');
});

it('does not call a Ready node without its network not Ready', () => {
  const conditions = ['Ready', 'NetworkUnavailable'].map((type) => ({ type, status: 'True' }));
  const nodes = [{ metadata: { name: 'a' }, status: { conditions } }];
  expect(view([record('a', { ...down, seenNetwork: true })], { nodes })).toMatch(/^a +Down +12m +NetworkUnavailable/m);
});

it('shows the reboot that is queued behind a maintenance', () => {
  const maintenance = { requests: ['disk'], reason: 'Disk swap' };
  const work = { maintenance: true, claimed: true, step: 'Ordered', requestId: 'm', reason: 'Disk swap', actions: [] };
  const inHand = { phase: 'Maintenance', maintenance, work };
  const request = { id: 'r', reason: 'kernel' };
  const records = [
    record('a', inHand, { request }),
    record('b', { ...inHand, agent: { due: true, reason: 'a sentinel exists' } }),
    record('c', { ...inHand, handledRequest: 'r' }, { request }),
    record('d', { phase: 'Pending' }, { request }),
  ];
  expect(view(records, { width: Infinity }).match(/^[a-d] .*/gm)).toEqual([
    'a     Maintenance  -    Disk swap; Also due: reboot requested: kernel',
    'b     Maintenance  -    Disk swap; Also due: a sentinel exists',
    'c     Maintenance  -    Disk swap',
    'd     Pending      -    requested: kernel',
  ]);
});

it('names the overdue nodes, and an uptime as the need', () => {
  const deadline = { at: ago(30), overdue: true };
  const text = view([
    record('late', { ...pending('Paused', 'Policy workers is paused'), deadline }),
    record('old', { phase: 'Pending', dueSince: ago(1), uptime: { exceeded: true }, deadline: { at: ago(-30) } }),
  ]);
  expect(text).toContain('! 1 node is overdue: late.\n');
  expect(text).toContain(`
late  Pending  1h30m  Overdue: Its deadline was 2026-01-05 11:30 UTC
                      Paused: Policy workers is paused
old   Pending  1m     Up for longer than maxUptime
`);
});
