import { expect, it } from '@jest/globals';
import { at, NOON } from '../../../test/support/reboot-facts.js';
import { kuredLocks } from './neighbours.js';

const FOR_EVER = { until: Infinity, orphaned: false };
const dated = (nodeID: string, TTL = 0) => ({ nodeID, created: at(0), TTL });

it.each([
  { name: 'a manual pause', lock: { nodeID: 'manual' }, want: [FOR_EVER] },
  {
    name: "a manual pause with Go's unset time",
    lock: { nodeID: 'manual', created: '0001-01-01T00:00:00Z', TTL: 5 },
    want: [FOR_EVER],
  },
  { name: 'an undated lock of a missing Node', lock: { nodeID: 'gone' }, want: [FOR_EVER] },
  { name: 'a dated lock', lock: dated('here'), want: [FOR_EVER] },
  { name: 'a dated lock of a missing Node', lock: dated('gone'), want: [{ orphaned: true }] },
  { name: 'a TTL, in nanoseconds', lock: dated('here', 60e9), want: [{ until: NOON + 60_000 }] },
  {
    name: 'several holders',
    lock: { maxOwners: 2, locks: [dated('here'), dated('gone')] },
    want: [FOR_EVER, { orphaned: true }],
  },
  { name: 'what is left of several holders', lock: { maxOwners: 2, locks: null }, want: [] },
  {
    name: 'something else',
    lock: 'paused',
    want: [{ ...FOR_EVER, description: expect.stringContaining('cannot be read') }],
  },
])("reads $name in kured's lock", ({ lock, want }) => {
  expect(kuredLocks(JSON.stringify(lock), 'kube-system/kured', (name) => name === 'here')).toMatchObject(want);
});
