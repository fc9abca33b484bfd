import { describe, expect, it } from '@jest/globals';
import { toTimestamp } from '../../utils/timestamp.js';
import { weighConfirmation, WRONG_NODE } from './confirmation.js';
import { nextStep } from './next-step.js';
import { powerChecked, withPowerOnDeadline } from './power-on.js';
import { released, wrongMachine } from './transitions.js';

const NOW = Date.UTC(2026, 0, 5);
const moment = { now: NOW, policy: { attempts: 2, intervalMs: 1000, timeoutMs: 20_000 } };

describe('a device that does not answer after an off, while its node lives', () => {
  const levels = [{ devices: [{ path: '' }] }, { devices: [{ path: 'feed-a' }, { path: 'feed-b' }] }];

  it.each([
    ['', 'Finished'],
    ['feed-a', 'PoweringOn'],
  ])('is taken to be on only if the node has no other supply: "%s"', (path, phase) => {
    const switched = [{ path, power: 'Unknown', restore: 'Owed', watchUntil: toTimestamp(NOW - 5000) }];
    const round = { beganAt: NOW, aliveAt: NOW, reports: [{ path, power: 'Unknown', error: 'timed out' }] };
    expect(powerChecked({ phase: 'PoweringOn', levels, switched }, round, moment).phase).toBe(phase);
  });
});

it.each([
  { afterMs: 20_000, want: 'Owed' },
  { afterMs: 41_000, want: 'Abandoned' },
])('after a deletion, a status that hangs until $afterMs ms leaves the power-on $want', ({ afterMs, want }) => {
  const switched = [{ path: '', power: 'Unknown', restore: 'Owed', watchUntil: toTimestamp(NOW + 20_000) }];
  const deleted = withPowerOnDeadline({ phase: 'PoweringOn', switched }, moment);
  const round = { beganAt: NOW, reports: [{ path: '', power: 'Unknown', error: 'timed out' }] };
  expect(powerChecked(deleted, round, { ...moment, now: NOW + afterMs }).switched[0].restore).toBe(want);
});

describe('a machine that was switched off by mistake', () => {
  const switched = [{ path: '', power: 'Off', restore: 'Owed' }];
  const confirming = { phase: 'Confirming', nodeUid: 'x', levels: [{ devices: [{ path: '' }] }], switched };
  const state = wrongMachine({ ...confirming, startedAt: toTimestamp(NOW - 60_000) }, moment);

  it.each(['Status', 'Person'])(
    'is switched on though a later fence leaves the node off, with proof by %s',
    (proof) => {
      const peers = [{ state: { phase: 'Finished', proof, leaveOff: true, fencedAt: toTimestamp(NOW) } }];
      const facts = { ...moment, state, peers, remediation: { metadata: {} }, node: { metadata: { uid: 'x' } } };
      expect(nextStep(facts)).toEqual({ kind: 'task', task: 'switchOn' });
      expect(nextStep({ ...facts, state: { ...state, switched } })).toMatchObject({
        state: { switched: [{ restore: 'Never' }] },
      });
    },
  );

  it("is switched on though a person confirms on the same remediation that the node's machine is off", () => {
    const confirmed = weighConfirmation(state, { askedAt: NOW, isReady: false }, moment);
    expect(released(confirmed, NOW)).toMatchObject({ proof: 'Person', phase: 'PoweringOn', switched });
  });
});

describe("a person's word that could not be weighed before the Node was deleted", () => {
  const state = {
    phase: 'PoweringOn',
    released: true,
    nodeUid: 'old',
    switched: [{ path: '', power: 'Off', restore: 'Owed' }],
  };
  const peer = {
    awaitsConfirmation: true,
    state: { phase: 'Finished', nodeUid: 'old', verdict: { reason: 'WrongNode' } },
  };
  const facts = { ...moment, state, remediation: { metadata: {} }, peers: [] };

  it('keeps the machine off, on whichever remediation it stands', () => {
    const remediation = { metadata: { annotations: { 'rekindle.dev/confirmed-off': 'old' } } };
    const own = { ...facts, remediation, state: { ...state, verdict: WRONG_NODE } };
    for (const each of [own, { ...facts, peers: [peer] }]) {
      expect(nextStep(each)).toMatchObject({ state: { switched: [{ restore: 'Never' }] } });
    }
  });

  it('does not hold up the power-on of a later Node of that name', () => {
    const later = { ...facts, peers: [peer], state: { ...state, nodeUid: 'new' }, node: { metadata: { uid: 'new' } } };
    expect(nextStep(later)).toEqual({ kind: 'task', task: 'switchOn' });
  });
});
