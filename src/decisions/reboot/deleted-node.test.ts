import { expect, it } from '@jest/globals';
import { at, NOON } from '../../../test/support/reboot-facts.js';
import { withoutNode } from './deleted-node.js';

const work = { id: 'w', policy: 'all', bootId: 'first', step: 'Ordered', actions: [{ type: 'Reboot' }] };
const ordered = { work, order: { id: 'o', bootId: 'first' }, agent: { bootId: 'first' } };
const claimed = { ...ordered, work: { ...work, claimed: true } };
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
  { name: 'work that was given up', status: ended('Aborted', 'Unlocked') },
])('the deletion of the Node after $name counts as: $want', ({ status, wasScaledDown = false, want }) => {
  const { work: left, order, history } = withoutNode(status, wasScaledDown, NOON);
  expect([left, order, history?.find(({ id }) => id === 'w')?.reason]).toEqual([undefined, undefined, want]);
});
