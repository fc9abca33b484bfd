import { describe, expect, it } from '@jest/globals';
import { sketchedRequest } from '../../test/support/maintenance-requests.js';
import { LockAnnotation } from '../api/fleetlock.js';
import { DAY, MINUTE } from '../utils/duration.js';
import { toTimestamp } from '../utils/timestamp.js';
import { ABANDONED_MS, nextAsk, nextSteady, nextTidy, SETTLE_MS } from './fleetlock.js';

const ZERO = toTimestamp(0);
const asked = { [LockAnnotation.askedAt]: ZERO };
const granted = { ...asked, [LockAnnotation.grantedAt]: ZERO, [LockAnnotation.grantedBoot]: 'old' };
const steady = { ...granted, [LockAnnotation.steadyAt]: ZERO };
const others = [sketchedRequest('disk-swap')];

function facts({ boot = 'old', annotations = asked, ...sketch }) {
  const node = { metadata: { name: 'a' }, status: { nodeInfo: { bootID: boot } } };
  return { node, request: sketchedRequest('fleetlock-a', { annotations, ...sketch }) };
}

describe('pre-reboot', () => {
  it.each([
    { name: 'waits in the queue', given: { phase: 'Queued' }, kind: 'wait' },
    { name: 'waits for the drain', given: { phase: 'Draining' }, kind: 'wait' },
    { name: 'says that it still asks', given: { phase: 'Queued' }, now: 11 * MINUTE, kind: 'note' },
    { name: 'is granted once drained', given: {}, kind: 'grant' },
    { name: 'is not granted on a request that was just deleted', given: { isEnded: true }, kind: 'wait' },
    { name: 'is not granted again once undone', given: { annotations: granted, phase: 'Queued' }, kind: 'wait' },
    { name: "waits for somebody else's work on the node", given: {}, others, kind: 'wait' },
    { name: 'keeps a grant that came before that work', given: { annotations: granted }, others, kind: 'grant' },
    { name: 'loses that place by giving it back', given: { annotations: steady }, others, kind: 'wait' },
    { name: 'needs no second drain after a restart of the client', given: { annotations: steady }, kind: 'grant' },
    { name: 'queues anew for a second update', given: { annotations: steady, boot: 'new' }, kind: 'end' },
    { name: "is not granted on a stranger's request of that name", given: { annotations: {} }, kind: 'refuse' },
    { name: 'is refused for a replaced node', given: { phase: 'Failed' }, kind: 'refuse' },
  ])('$name', ({ given, others = [], now = 0, kind }) => {
    expect(nextAsk(facts(given), others, now).kind).toBe(kind);
  });

  it.each([
    { name: 'the first yes when it is repeated', annotations: granted, since: ZERO },
    { name: 'the new yes after a grant was given back', annotations: steady, since: toTimestamp(MINUTE) },
  ])('counts from $name', ({ annotations, since }) => {
    expect(nextAsk(facts({ annotations }), [], MINUTE)).toMatchObject({
      annotations: { [LockAnnotation.grantedAt]: since, [LockAnnotation.steadyAt]: null },
    });
  });
});

it.each([
  { name: 'withdraws what was never granted', given: {}, kind: 'end' },
  { name: 'only notes that a grant is given back', given: { annotations: granted }, kind: 'note' },
  { name: 'keeps the time of the first call', given: { annotations: steady }, kind: 'none' },
  { name: "leaves a stranger's request alone", given: { annotations: {} }, kind: 'none' },
])('steady-state $name', ({ given, kind }) => {
  expect(nextSteady(facts(given), 0).kind).toBe(kind);
});

it.each([
  { given: {}, now: ABANDONED_MS - 1, want: { kind: 'keep', until: ABANDONED_MS } },
  { given: {}, now: ABANDONED_MS, want: { kind: 'end', reason: 'Abandoned' } },
  { given: { annotations: granted }, now: 30 * MINUTE - 1, want: { kind: 'keep', until: 30 * MINUTE } },
  { given: { annotations: granted }, now: 365 * DAY, want: { kind: 'keep', trouble: 'NoReboot' } },
  { given: { annotations: granted, boot: 'new' }, now: DAY, want: { kind: 'keep', trouble: 'NoSteadyState' } },
  {
    given: { annotations: { ...granted, [LockAnnotation.grantedAt]: 'noon' } },
    now: DAY,
    want: { kind: 'keep', trouble: 'NoReboot' },
  },
  { given: { annotations: steady, boot: 'new' }, now: 0, want: { kind: 'end', reason: 'Rebooted' } },
  { given: { annotations: steady }, now: SETTLE_MS - 1, want: { kind: 'keep', until: SETTLE_MS } },
  { given: { annotations: steady }, now: SETTLE_MS, want: { kind: 'end', reason: 'GivenBack' } },
  { given: { annotations: granted, phase: 'Failed' }, now: 0, want: { kind: 'end', reason: 'NodeGone' } },
  { given: { annotations: {} }, now: DAY, want: { kind: 'keep' } },
])('between calls, at $now ms: $want', ({ given, now, want }) => {
  expect(nextTidy(facts(given), now)).toEqual(want);
});
