import { describe, expect, it } from '@jest/globals';
import { at, device, fencingFacts, levelsOf, nodeWith, NOW, UNKNOWN } from '../../../test/support/fencing-facts.js';
import { admissionWait } from './admission.js';
import { after } from './after.js';
import { WRONG_NODE } from './confirmation.js';
import { isLeftOff, leftOffUntil, withLeftOff } from './left-off.js';
import { next } from './next.js';

const off = { path: '', power: 'Off', restore: 'Owed' };
const unsure = { ...off, power: 'Unknown' };
const facts = ({ state = {}, ...more } = {}) =>
  fencingFacts({ state: { phase: 'PoweringOn', released: true, switched: [off], ...state }, ...more });
const deleted = { deletionTimestamp: at(0) };
const leftOffLater = (proof: string) => [{ state: { phase: 'Finished', proof, leaveOff: true, fencedAt: at(0) } }];
const confirmedPeer = (nodeUid: string) => [
  { awaitsConfirmation: true, state: { phase: 'Finished', nodeUid, verdict: WRONG_NODE } },
];
const SWITCHES_ON = { effect: { purpose: 'powerOn', priority: 'MachineOff', isUninterruptible: true } };
const STAYS_OFF = { state: { switched: [{ restore: 'Never' }] } };
const policy = (timeoutMs: number) => ({ attempts: 2, intervalMs: 1000, timeoutMs });

// prettier-ignore
it.each([
  { name: 'switches on, before any other work', given: {}, want: SWITCHES_ON },
  { name: 'ends a hung on with no timeout', given: { policy: policy(0) }, want: { effect: { timeoutMs: 60_000 } } },
  { name: 'and with a very long one', given: { policy: policy(86_400_000) }, want: { effect: { timeoutMs: 600_000 } } },
  { name: 'lets others go first once it has failed', given: { state: { failures: 1 } }, want: { effect: { priority: 'Retry' } } },
  { name: 'waits while an off may land', given: { state: { switched: [{ ...off, watchUntil: at(1) }] } }, want: { state: { retryAt: at(1) } } },
  { name: "also another remediation's", given: { peers: [{ state: { switched: [{ ...unsure, watchUntil: at(9) }] } }] }, want: { state: { retryAt: at(9) } } },
  { name: 'and no longer', given: { state: { switched: [{ ...off, watchUntil: at(0) }] } }, want: SWITCHES_ON },
  { name: 'says that it waits for another fence', given: { peers: [{ key: 'x', state: { phase: 'Confirming' } }] }, want: { state: { waiting: { reason: 'OtherRemediationActive' } } } },
  { name: 'and keeps its place for when that has ended', given: { peers: [{ state: { phase: 'Confirming' } }], state: { retryAt: at(1) } }, want: { state: { retryAt: undefined } } },
  { name: 'gets all attempts after a deletion, from the end of the watch', given: { metadata: deleted, state: { switched: [{ ...unsure, watchUntil: at(20) }] } }, want: { state: { powerOnDeadline: at(61) } } },
  { name: 'yields to a later fence that leaves the machine off', given: { peers: leftOffLater('Status') }, want: STAYS_OFF },
  { name: 'unless that only found it off', given: { peers: [{ state: { ...leftOffLater('Status')[0].state, switched: [{ wasOff: true }] } }] }, want: SWITCHES_ON },
  { name: 'and to a person', given: { peers: leftOffLater('Person') }, want: STAYS_OFF },
  { name: 'but not for a machine that went off by mistake', given: { peers: leftOffLater('Person'), state: { switched: [{ ...off, wrongMachine: true }] } }, want: SWITCHES_ON },
  { name: 'never reconnects a fabric, even the wrong one', given: { state: { switched: [{ ...off, wrongMachine: true }] }, recent: { session: { purpose: 'powerOn', devices: [device({ canSwitchOn: false })] } } }, want: STAYS_OFF },
  { name: 'keeps to a confirmation whose Node is gone', given: { node: undefined, metadata: { annotations: { 'rekindle.dev/confirmed-off': 'n-uid' } }, state: { verdict: WRONG_NODE } }, want: STAYS_OFF },
  { name: 'also one on another remediation', given: { node: undefined, peers: confirmedPeer('n-uid') }, want: STAYS_OFF },
  { name: 'but not one for an earlier Node of that name', given: { peers: confirmedPeer('old') }, want: SWITCHES_ON },
])('$name', ({ given, want }) => {
  expect(next(facts(given))).toMatchObject(want);
});

it('still owes a machine that went off by mistake when a person confirms that the right one is off', () => {
  const switched = [{ ...off, wrongMachine: true }];
  const given = facts({ state: { released: undefined, failure: {}, switched } });
  const { state } = after(given, { type: 'readLease', why: 'confirmation' }, { value: { node: given.node } });
  expect(state).toMatchObject({ proof: 'Person', phase: 'Releasing', switched });
});

describe('after a round', () => {
  const alive = { node: nodeWith({ ready: 'True' }), memory: { renewalAfterOff: at(-3610) } };
  const lease = { renewTime: at(-3600) };
  // prettier-ignore
  it.each([
    { name: 'on', status: { power: 'On' }, want: { phase: 'Finished' } },
    { name: 'one plug is off, so it is switched on at once', status: { power: 'PartlyOn' }, want: { switched: [off], retryAt: undefined } },
    { name: 'no answer', status: UNKNOWN, want: { phase: 'PoweringOn', retryAt: at(1) } },
    { name: 'no answer, but the node renews', status: UNKNOWN, given: alive, want: { phase: 'Finished' } },
    { name: 'a device that took the off may have hit another machine', status: UNKNOWN, given: alive, state: { switched: [{ ...unsure, tookOff: true }] }, want: { phase: 'PoweringOn' } },
    { name: 'one renewal proves nothing, whatever its time', status: UNKNOWN, given: { ...alive, memory: {} }, want: { phase: 'PoweringOn' } },
    { name: 'a node with two feeds proves nothing', status: UNKNOWN, given: alive, state: { levels: levelsOf(['', 'b']) }, want: { phase: 'PoweringOn' } },
    { name: 'nor one with two plugs', status: UNKNOWN, given: alive, traits: { hasSeveralPlugs: true }, want: { phase: 'PoweringOn' } },
    { name: 'no answer before the deadline of a deletion', status: UNKNOWN, state: { powerOnDeadline: at(0.5) }, want: { retryAt: at(0.5), switched: [unsure] } },
    { name: 'none at that deadline', status: UNKNOWN, state: { powerOnDeadline: at(0) }, want: { switched: [{ restore: 'Abandoned' }] } },
    { name: 'an off that shows then gets new attempts', status: { power: 'Off' }, state: { powerOnDeadline: at(0) }, want: { powerOnDeadline: at(41) } },
  ])('$name', ({ status, given, state, traits, want }) => {
    const recent = { session: { devices: [device(traits)] } };
    const before = facts({ state: { switched: [unsure], ...state }, recent, ...given });
    const value = { reports: [{ path: '', status }], lease };
    expect(after(before, { type: 'powerOn', send: [] }, { value }).state).toMatchObject(want);
  });
});

it.each([
  { name: 'is due', state: {}, waits: true },
  { name: 'waits for a late off', state: { retryAt: at(9) }, waits: false },
  { name: 'has failed', state: { failures: 1, retryAt: at(3) }, waits: false },
  { name: 'has failed, and has since made way for a fence', state: { failures: 1 }, waits: true },
])('a new fence waits for a power-on that $name: $waits', ({ state, waits }) => {
  const peers = [{ state: { phase: 'PoweringOn', nodeName: 'n', switched: [unsure], ...state } }];
  const wait = admissionWait({ target: nodeWith(), members: [], peers, brakes: facts().settings.brakes });
  expect(wait?.reason).toBe(waits ? 'OtherRemediationActive' : undefined);
});

it("a living node says nothing of another machine's power", () => {
  const state = { switched: [{ ...unsure, wrongMachine: true }] };
  const given = facts({ state, node: nodeWith({ ready: 'True' }), memory: { renewalAfterOff: at(-10) } });
  const value = { reports: [{ path: '', status: UNKNOWN }], lease: { renewTime: at(0) } };
  expect(after(given, { type: 'powerOn', send: [] }, { value }).state.switched).toMatchObject([{ restore: 'Owed' }]);
});

describe('a machine whose power-on was abandoned', () => {
  function marked(node, power = 'Off') {
    const state = { phase: 'Finished', switched: [{ path: '', power, restore: 'Abandoned' }] };
    return withLeftOff(node, next(facts({ node, state, metadata: deleted, now: NOW })).effect.leftOff);
  }
  const [down, ready] = [nodeWith(), nodeWith({ ready: 'True' })];

  it.each([
    { name: 'is marked while its node is down', node: marked(down), want: true },
    { name: 'or has not yet been missed', node: marked(ready), want: true },
    {
      name: 'but not once it has booted',
      node: { ...marked(ready), status: nodeWith({ ready: 'True', bootID: 'second' }).status },
      want: false,
    },
    { name: 'nor if it was never seen off and its node is Ready', node: marked(ready, 'Unknown'), want: false },
  ])('$name', ({ node, want }) => {
    expect(isLeftOff(node)).toBe(want);
  });

  it('loses the mark if its node just stays Ready', () => {
    expect([leftOffUntil(marked(ready)), leftOffUntil(marked(down))]).toEqual([NOW + 240_000, Infinity]);
  });
});

it.each([
  { failures: undefined, restore: 'Owed' },
  { failures: 3, restore: 'Owed' },
  { failures: 4, restore: 'Abandoned' },
])('past the deadline, a failed request after $failures others leaves the power $restore', ({ failures, restore }) => {
  const given = facts({ state: { powerOnDeadline: at(-10), failures } });
  const { state } = after(given, { type: 'openSession', purpose: 'powerOn' }, { error: 'timed out' });
  expect(state.switched).toMatchObject([{ restore }]);
});
