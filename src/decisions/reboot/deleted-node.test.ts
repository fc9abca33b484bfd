import { expect, it } from '@jest/globals';
import { at, NOON } from '../../../test/support/reboot-facts.js';
import { withoutNode } from './deleted-node.js';
import { withOutcome } from './failures.js';

const work = { id: 'w', policy: 'all', bootId: 'first', step: 'Ordered', actions: [{ type: 'Reboot' }] };
const ordered = { work, order: { id: 'o', bootId: 'first' }, agent: { bootId: 'first' } };
const claimed = { ...ordered, work: { ...work, claimed: true } };
const member = { ...claimed, work: { ...claimed.work, quorumMember: true } };
const ended = (outcome: string, reason: string) => ({
  work: { ...claimed.work, result: { outcome, reason, message: '' } },
});

it.each([
  { name: 'an order that nobody claimed', status: ordered },
  { name: 'a claimed order', status: claimed, want: 'NodeDeleted' },
  {
    name: 'a claim that was not noticed',
    status: { ...ordered, agent: { bootId: 'first', claim: { orderId: 'o' } } },
    want: 'NodeDeleted',
  },
  { name: 'a failed restart', status: { work, rebootInstead: 'first' }, want: 'NodeDeleted' },
  { name: 'a node that an autoscaler removed', status: claimed, wasScaledDown: true },
  { name: 'a failure that was counted', status: { ...claimed, history: [{ id: 'w-failed', finishedAt: at(0) }] } },
  { name: 'a failure that was not', status: ended('Failed', 'RebootCommandFailed'), want: 'RebootCommandFailed' },
  { name: "a member's claimed order", status: member, want: 'QuorumMemberDeleted' },
  {
    name: "a member's time-out",
    status: { ...member, history: [{ id: 'w-failed', finishedAt: at(0) }] },
    want: 'QuorumMemberDeleted',
  },
  { name: "a member's drain", status: { work: { ...work, quorumMember: true } } },
  { name: 'work that was given up', status: ended('Aborted', 'Unlocked') },
])('the deletion of the Node after $name counts as: $want', ({ status, wasScaledDown = false, want }) => {
  const { work: left, order, history } = withoutNode(status, wasScaledDown, NOON);
  expect([left, order, history?.find(({ id }) => id === 'w')?.reason]).toEqual([undefined, undefined, want]);
});

it.each([
  { name: 'a worker', status: claimed, maxFailures: 2, halts: false },
  { name: 'a member', status: member, maxFailures: 2, halts: true },
  { name: 'a member whose time-out was counted', status: member, failures: [{ id: 'w' }], maxFailures: 2, halts: true },
  { name: 'a member of a policy that never halts', status: member, maxFailures: 0, halts: false },
])('the deletion of $name halts its policy at once: $halts', ({ status, failures, maxFailures, halts }) => {
  const [entry] = withoutNode(status, false, NOON).history;
  const tally = withOutcome({ failures }, 'a', entry, maxFailures);
  expect([tally.haltedAt !== undefined, tally.failures.length]).toEqual([halts, 1]);
});
