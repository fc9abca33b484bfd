import { describe, expect, it } from '@jest/globals';
import {
  at,
  device,
  failure,
  fencingFacts,
  levelsOf,
  nodeWith,
  NOW,
  UNKNOWN,
} from '../../../test/support/fencing-facts.js';
import { after } from './after.js';
import { next } from './next.js';

const facts = ({ state = {}, ...more } = {}) => fencingFacts({ state: { phase: 'PoweringOff', ...state }, ...more });
const session = (devices, more = {}) => ({ session: { purpose: 'fence', devices, ...more } });
const cycle = device({ method: 'Unconfirmed', command: 'reboot' });
const vm = device({ offMayBeSuspended: true });
const owed = { path: '', power: 'Unknown', restore: 'Owed' };
const watched = { ...owed, watchUntil: at(10) };
const attempt = { deadline: at(15), repeatable: true };
const lateOff = { failures: 2, switched: [watched], waiting: { reason: 'OffUnconfirmed' }, lastError: 'it broke' };

// prettier-ignore
it.each([
  { name: 'waits for its turn first', given: {}, want: { effect: { type: 'openSession', priority: 'FirstAttempt' } } },
  { name: 'lets first attempts go before a retry', given: { state: { failures: 1 } }, want: { effect: { priority: 'Retry' } } },
  { name: 'limits an off even with no timeout', given: { policy: { timeoutMs: 0 } }, want: { effect: { timeoutMs: 600_000 } } },
  { name: 'pauses between attempts', given: { state: { retryAt: at(1) } }, want: { kind: 'wait', until: NOW + 1000 } },
  { name: 'stores the debt before the off', given: { recent: session([device()]) }, want: { effect: { send: [''], confirm: [''] }, intent: { switched: [owed], attempt: { repeatable: true } } } },
  { name: 'owes nothing for the action off', given: { recent: session([device({ action: 'off' })]) }, want: { intent: { leaveOff: true, switched: [{ restore: 'Never' }] } } },
  { name: 'asks before a cycle', given: { recent: session([cycle]) }, want: { effect: { type: 'readPower', why: 'beforeOff' } } },
  { name: 'pins the boot that a cycle ends', given: { node: nodeWith({ bootID: 'second' }), recent: session([cycle], { statusBeforeOff: { '': 'On' } }) }, want: { effect: { confirm: [] }, intent: { bootId: 'second', attempt: { repeatable: false } } } },
  { name: 'does not repeat a cycle that 0.1.0 would have', given: { state: { failures: 1, switched: [watched] }, recent: session([cycle]) }, want: { state: { failure: { reason: 'FenceAgentFailed' } } } },
  { name: 'takes no new boot for a success', given: { node: nodeWith({ bootID: 'second' }), state: { method: 'Unconfirmed', attempt: { deadline: at(0), repeatable: false } } }, want: { state: { failure: { reason: 'FenceAgentTimedOut' } } } },
  { name: 'asks before it stops a virtual machine', given: { recent: session([vm]) }, want: { effect: { why: 'beforeOff' } } },
  { name: 'sends nothing to one that is off', given: { recent: session([{ ...vm, ...cycle, offMayBeSuspended: true }], { statusBeforeOff: { '': 'Off' } }) }, want: { effect: { send: [], confirm: [''] }, intent: { leaveOff: true, method: 'Power', switched: [{ restore: 'Never', wasOff: true }] } } },
  { name: 'knows its own off on a retry', given: { state: { switched: [watched] }, recent: session([vm]) }, want: { effect: { send: [''] }, intent: { leaveOff: false } } },
  { name: "knows another remediation's off", given: { peers: [{ state: { switched: [{ ...owed, power: 'Off' }] } }], recent: session([vm]) }, want: { intent: { switched: [owed] } } },
  { name: 'knows the off of a level that found it on', given: { state: { level: 1, levels: levelsOf(['main'], ['']), switched: [{ ...watched, path: 'main', wasOff: false }] }, recent: session([vm]) }, want: { effect: { send: [''] }, intent: { leaveOff: false } } },
  { name: 'notes that it found it on', given: { recent: session([vm], { statusBeforeOff: { '': 'On' } }) }, want: { intent: { switched: [{ restore: 'Owed', wasOff: false }] } } },
  { name: 'counts the time of the attempts from the first', given: { state: { startedAt: at(-900) }, recent: session([device()]) }, want: { intent: { startedAt: at(0) } } },
  { name: 'even one that was never confirmed', given: { peers: [{ state: { switched: [{ ...owed, wasOff: false }] } }], recent: session([vm]) }, want: { intent: { switched: [owed] } } },
  { name: 'but not one of another machine', given: { peers: [{ state: { switched: [{ ...owed, power: 'Off' }], levels: [{ devices: [{ path: '', parameters: { plug: 'other' } }] }] } }], recent: session([vm]) }, want: { effect: { why: 'beforeOff' } } },
  { name: 'asks even if it is to stay off, since it may be the wrong one', given: { recent: session([{ ...vm, action: 'off' }]) }, want: { effect: { why: 'beforeOff' } } },
  { name: 'waits for a Secret while nothing is off', given: { recent: session([{ path: '', problem: 'gone', wait: { reason: 'SecretUnavailable' } }]) }, want: { state: { waiting: { reason: 'SecretUnavailable' } } } },
  { name: 'spends an attempt on it once something may be', given: { state: { switched: [watched] }, recent: session([{ path: '', problem: 'gone', wait: {} }]) }, want: { state: { failures: 1 } } },
  { name: 'refuses a level with no device', given: { state: { levels: levelsOf([]) }, recent: session([]) }, want: { state: { failure: { reason: 'InvalidSpec' } } } },
  { name: 'asks what an attempt did that was cut short', given: { state: { attempt } }, want: { effect: { purpose: 'status', priority: 'MachineOff' } } },
  { name: 'stops when deleted, and watches the off', given: { metadata: { deletionTimestamp: at(0) }, state: { attempt, switched: [owed] } }, want: { state: { phase: 'PoweringOn', switched: [{ watchUntil: at(20) }] } } },
])('$name', ({ given, want }) => {
  expect(next(facts(given))).toMatchObject(want);
});

describe('after an off', () => {
  const [ok, broke] = [{ ok: true }, (cause?) => ({ ok: false, failure: failure(cause) })];
  const twoLevels = levelsOf([''], ['pdu']);
  // prettier-ignore
  it.each([
    { name: 'status says off', report: { sent: ok, status: { power: 'Off' } }, want: { phase: 'Confirming', proof: 'Status', releaseDeadline: at(300) } },
    { name: 'status says on', report: { sent: ok, status: { power: 'On' } }, want: { phase: 'PoweringOff', failures: 1, switched: [{ watchUntil: at(20) }] } },
    { name: 'a virtual machine that was off has been started', state: { switched: [{ ...owed, wasOff: true }] }, report: { status: { power: 'On' } }, want: { failures: 1, switched: [] } },
    { name: 'the device takes it and falls silent', report: { sent: ok, status: UNKNOWN }, want: { switched: [{ power: 'Unknown', tookOff: true }] } },
    { name: 'one plug is still on', report: { sent: ok, status: { power: 'PartlyOn' } }, want: { phase: 'PoweringOff', failures: 1 } },
    { name: 'an interruption', report: { sent: broke('Interrupted') }, want: { phase: 'PoweringOff', attempt: undefined, switched: [{ watchUntil: at(20) }] } },
    { name: 'the last attempt fails early', state: { failures: 1 }, report: { sent: broke() }, want: { phase: 'PoweringOff', waiting: { reason: 'OffUnconfirmed' } } },
    { name: 'it has used all the time', state: { failures: 1, startedAt: at(-41) }, report: { sent: broke('TimedOut') }, want: { phase: 'PoweringOn', failure: { reason: 'FenceAgentTimedOut' } } },
    { name: 'the login is refused', state: { failures: 1 }, report: { sent: broke('LoginRefused') }, want: { failure: { reason: 'FenceAgentFailed' } } },
    { name: 'a fallback is at hand', state: { failures: 1, levels: twoLevels }, report: { sent: broke() }, want: { level: 1, failures: undefined } },
    { name: 'a cycle fails', state: { levels: twoLevels, attempt: { ...attempt, repeatable: false } }, report: { sent: broke() }, want: { phase: 'PoweringOn', failure: { reason: 'FenceAgentFailed' } } },
  ])('$name', ({ state, report, want }) => {
    const given = facts({ state: { attempt, switched: [owed], method: 'Power', ...state }, recent: session([device()]) });
    const outcome = after(given, { type: 'fence' }, { value: [{ path: '', ...report }] });
    expect(outcome.state).toMatchObject(want);
  });

  it('a very long timeout does not keep the machine off for as long', () => {
    const policy = { attempts: 2 ** 31, intervalMs: 0, timeoutMs: 9e12 };
    const given = facts({
      policy,
      state: { attempt, switched: [owed], failures: 2 ** 31 },
      recent: session([device()]),
    });
    const { state } = after(given, { type: 'fence' }, { value: [{ path: '', sent: broke() }] });
    expect(state.switched[0].watchUntil).toBe(at(600));
  });
});

// prettier-ignore
it.each([
  { name: "a former leader's agent is waited out though the machine is off", why: 'recover', state: { attempt, switched: [owed] }, status: { power: 'Off' }, want: { state: { phase: 'Confirming', switched: [{ power: 'Off', watchUntil: at(20) }] } } },
  { name: 'an attempt that was cut short is not counted', why: 'recover', state: { attempt, switched: [owed] }, status: UNKNOWN, want: { state: { phase: 'PoweringOff', attempt: undefined } } },
  { name: 'a late off is accepted', why: 'lateOff', state: lateOff, status: { power: 'Off' }, want: { state: { phase: 'Confirming', waiting: undefined } } },
  { name: 'also at an earlier level', why: 'lateOff', state: { ...lateOff, level: 1, levels: levelsOf([''], ['pdu']) }, status: { power: 'Off' }, want: { state: { phase: 'Confirming', level: 0 } } },
  { name: 'it is waited for up to the deadline', why: 'lateOff', state: { ...lateOff, startedAt: at(-40.5) }, status: UNKNOWN, want: { waitUntil: NOW + 500 } },
  { name: 'and no longer', why: 'lateOff', state: { ...lateOff, startedAt: at(-41) }, status: UNKNOWN, want: { state: { failure: { reason: 'FenceAgentFailed' } } } },
  { name: 'a device that does not answer beforehand costs an attempt', why: 'beforeOff', state: {}, status: UNKNOWN, want: { state: { failures: 1 } } },
])('$name', ({ why, state, status, want }) => {
  const given = facts({ state, recent: session([device()]) });
  expect(after(given, { type: 'readPower', why }, { value: [{ path: '', status }] })).toMatchObject(want);
});

it.each([
  { why: 'recover', state: { attempt, switched: [owed] } },
  { why: 'lateOff', state: lateOff },
])("takes no proof from the off of another node's machine: $why", ({ why, state }) => {
  const identity = { outcome: 'WrongMachine', message: 'it is the machine of node b' };
  const value = [{ path: '', status: { power: 'Off' }, identity }];
  const given = facts({ state, recent: session([device()]) });
  expect(after(given, { type: 'readPower', why }, { value }).state).toMatchObject({
    ...{ phase: 'PoweringOn', failure: { reason: 'WrongMachine' } },
    switched: [{ wrongMachine: true, restore: 'Owed' }],
  });
});

it.each([
  { switched: undefined, startedAt: at(-9000), want: { waiting: { reason: 'RequestFailed' } } },
  { switched: [watched], startedAt: at(-340), want: { waiting: { reason: 'RequestFailed' } } },
  { switched: [watched], startedAt: at(-341), want: { phase: 'PoweringOn' } },
])('a request that keeps failing ends the fence only if the machine may be off: %#', ({ want, ...state }) => {
  expect(after(facts({ state }), { type: 'openSession' }, { error: 'no' }).state).toMatchObject(want);
});

it.each([
  { name: 'waits for another replica', startedAt: at(-340), want: { effect: { type: 'requestHandOver' } } },
  { name: 'but not for good with a device off', startedAt: at(-341), want: { state: { phase: 'PoweringOn' } } },
  {
    name: 'unless nothing was switched',
    startedAt: at(-341),
    switched: null,
    want: { effect: { type: 'requestHandOver' } },
  },
])('a leader that runs on the target $name', ({ startedAt, switched = [owed], want }) => {
  const given = facts({ state: { startedAt, switched: switched ?? undefined } });
  expect(next({ ...given, settings: { ...given.settings, controllerNode: given.state.nodeName } })).toMatchObject(want);
});

it('says what becomes of a node that is alive during a fence by watchdog, and what to do', () => {
  const state = { phase: 'Confirming', method: 'Watchdog', proof: 'Watchdog', lastRenewal: at(-5), nodeName: 'a' };
  const outcome = after(facts({ state }), { type: 'readLease', why: 'afterOff' }, { value: { renewTime: at(0) } });
  expect(outcome.state.failure).toEqual({
    reason: 'NodeStillRunning',
    message: expect.stringMatching(/pods were not moved.*still resets it once.*rekindle fence confirm a$/),
  });
});
