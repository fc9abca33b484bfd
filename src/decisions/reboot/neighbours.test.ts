import { expect, it } from '@jest/globals';
import { at, NOON } from '../../../test/support/reboot-facts.js';
import { kuredLocks } from './neighbours.js';

const FOR_EVER = { until: Infinity };
const dated = (nodeID: string, TTL = 0) => ({ nodeID, created: at(0), TTL });

it.each([
  { name: 'a manual pause', lock: { nodeID: 'manual' }, want: [FOR_EVER] },
  {
    name: "a manual pause with Go's unset time",
    lock: { nodeID: 'manual', created: '0001-01-01T00:00:00Z', TTL: 5 },
    want: [FOR_EVER],
  },
  { name: 'an undated lock', lock: { nodeID: 'gone' }, want: [FOR_EVER] },
  { name: 'a dated lock', lock: dated('here'), want: [{ ...FOR_EVER, node: 'here' }] },
  { name: 'a TTL, in nanoseconds', lock: dated('here', 60e9), want: [{ until: NOON + 60_000, node: 'here' }] },
  {
    name: 'several holders',
    lock: { maxOwners: 2, locks: [dated('here'), dated('gone')] },
    want: [{ node: 'here' }, { node: 'gone' }],
  },
  { name: 'what is left of several holders', lock: { maxOwners: 2, locks: null }, want: [] },
  {
    name: 'something else',
    lock: 'paused',
    want: [{ ...FOR_EVER, description: expect.stringContaining('cannot be read') }],
  },
])("reads $name in kured's lock", ({ lock, want }) => {
  const locks = kuredLocks(JSON.stringify(lock), 'kube-system/kured');
  expect(locks).toMatchObject(want);
  expect(locks.map(({ node }) => node)).toEqual(want.map(({ node }) => node));
});
