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

function view(records, { policies = [policy()], remediations = [], ...options } = {}) {
  const seen = overview({ records, policies, remediations }, []);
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
node-2   Idle     12m    Not Ready
node-3   Pending  1h30m  Budget: All slots of policy workers are held by node-1
                         (in progress), node-2 (not Ready)
node-9   Idle     -      Held
node-10  Idle     -

5 nodes: 3 Idle, 1 Pending, 1 Failed
What would free one: rekindle explain node-1`);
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
  const waiter = record('z', { policy: 'workers', ...pending('Budget', 'held by its status.slotHolders') });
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
  { renewals: [], want: undefined },
  { renewals: [0.5, 600], want: undefined },
  { renewals: [12], want: expect.stringContaining('for 12m') },
])('judges the controller by renewals $renewals minutes ago', ({ renewals, want }) => {
  const leases = renewals.map((minutes) => ({ metadata: {}, spec: { renewTime: ago(minutes) } }));
  expect(controllerWarning(leases, NOW)).toEqual(want);
});
