import { expect, it } from '@jest/globals';
import { REPORT_LIMITS } from '../../api/change.js';
import { next, termsToObey, witnessId } from './arming.js';

const witness = (node) => ({ node, address: `${node}:1`, publicKey: `key-${node}` });
const terms = (...names) => ({
  ...{ permitSeconds: 20, timeoutSeconds: 10, needed: names.length === 3 ? 2 : 1 },
  witnesses: names.map(witness),
});
const own = { bootId: 'boot', instance: 'me' };
const [ABC, ABD] = [terms('a', 'b', 'c'), terms('a', 'b', 'd')];
const ARMED = { state: 'Armed', arming: ABC };

function facts({ device = 'Held', stored = ARMED, picked = ABC, heard = { a: 0, b: 0 }, status, ...rest } = {}) {
  return {
    ...{ own, isOrdered: false, isStopping: false, isSettled: true, uptimeMs: 3_600_000 },
    device: device === 'Unfit' ? { kind: device, problem: 'nowayout' } : { kind: device, timeoutMs: 10_000 },
    status: {
      agent: { bootId: 'boot', watchdog: { ...own, ...stored } },
      watchdog: { witnesses: picked.witnesses },
      ...status,
    },
    silenceMs: new Map(Object.entries(heard).map(([name, ms]) => [witnessId(witness(name)), ms])),
    ...rest,
  };
}

function told(step) {
  const { state, cause, arming } = step.report ?? {};
  const words = [step.kind, state, cause?.reason, arming?.witnesses.map(({ node }) => node).join('')];
  return words.filter(Boolean).join(' ');
}

const IDLE = { device: 'Idle', stored: { state: 'Disarmed' } };
const STARTING = { reason: 'Starting', message: 'The agent is starting' };
const ANNOUNCED = { device: 'Idle', stored: { state: 'Arming', cause: STARTING } };
const LEAVING = { isStopping: true, stored: { state: 'Disarming' } };

it.each([
  { name: 'rests while armed', given: {}, want: 'rest' },
  { name: 'says that it will open', given: IDLE, want: 'write Arming Starting' },
  {
    name: 'takes that back for an order',
    given: { ...ANNOUNCED, status: { order: { bootId: 'boot' } } },
    want: 'write Disarmed Work',
  },
  { name: 'opens before it stores terms', given: ANNOUNCED, want: 'open' },
  { name: 'then stores them', given: { stored: IDLE.stored }, want: 'write Armed abc' },
  { name: 'writes first while unsettled', given: { ...IDLE, isSettled: false }, want: 'write Disarmed Starting' },
  {
    name: 'arms only once the agent has reported this boot',
    given: { ...IDLE, status: { agent: { bootId: 'old' } } },
    want: 'write Disarmed Starting',
  },
  { name: 'needs a quorum to arm', given: { ...IDLE, heard: { a: 0 } }, want: 'write Disarmed WitnessesSilent' },
  { name: 'is patient at its start', given: { ...IDLE, heard: {}, uptimeMs: 9999 }, want: 'write Disarmed Starting' },
  { name: 'needs one of two', given: { ...ANNOUNCED, picked: terms('a', 'c'), heard: { a: 0 } }, want: 'open' },
  { name: 'never arms with one', given: { ...IDLE, picked: terms('a') }, want: 'write Disarmed NoWitnesses' },
  { name: 'withdraws terms that it cannot keep', given: { device: 'Unfit' }, want: 'write Disarmed DeviceUnfit' },
  { name: 'takes over even to stop', given: { device: 'Running', isStopping: true }, want: 'open' },
  { name: 'changes witnesses in one write', given: { picked: ABD }, want: 'write Armed abd' },
  { name: 'keeps witnesses that answer better', given: { picked: ABD, heard: { a: 0, c: 0 } }, want: 'rest' },
  { name: 'outlasts a short silence', given: { heard: { a: 0, b: 119_999 } }, want: 'rest' },
  { name: 'gives up a long one', given: { heard: { a: 0, b: 120_000 } }, want: 'write Disarming WitnessesSilent' },
  { name: 'withdraws before it stops', given: { isStopping: true }, want: 'write Disarming Stopping' },
  { name: 'then disarms', given: LEAVING, want: 'disarm' },
  { name: 'but not while unsettled', given: { ...LEAVING, isSettled: false }, want: 'write Disarming Stopping' },
  { name: 'nor with a write in doubt', given: { ...LEAVING, inDoubt: ARMED }, want: 'write Armed abc' },
  { name: 'nor after an order', given: { ...LEAVING, isOrdered: true }, want: 'rest' },
  { name: 'disarms when its object has gone', given: { status: { agent: undefined } }, want: 'disarm' },
  { name: 'yields to an order', given: { status: { order: { bootId: 'boot' } } }, want: 'write Disarming Work' },
  { name: 'not to that of a past boot', given: { status: { order: { bootId: 'old' } } }, want: 'rest' },
  { name: 'yields to a maintenance', given: { status: { work: { maintenance: true } } }, want: 'write Disarming Work' },
  { name: 'stays armed in a drain', given: { status: { work: { step: 'Evicting' } } }, want: 'rest' },
])('$name', ({ given, want }) => {
  expect(told(next(facts(given)))).toBe(want);
});

it('names both causes of silence, within the length that the CRD allows', () => {
  const messageFor = (picked) => next(facts({ ...IDLE, picked, heard: {} })).report.cause.message;
  expect(messageFor(ABC)).toMatch(/If a fence of this node began.*reboot it.*UDP gets through to a \(a:1\)/);
  expect(messageFor(terms(...['a', 'b', 'c'].map((name) => name.repeat(253))))).toHaveLength(REPORT_LIMITS.text);
});

it.each([
  { name: 'the stored terms', given: {}, want: [ABC] },
  { name: 'and those on their way', given: { inDoubt: { arming: ABD } }, want: [ABC, ABD] },
  { name: 'those that are being withdrawn', given: { inDoubt: { state: 'Disarming' } }, want: [ABC] },
  { name: "none while a predecessor's may land", given: { isSettled: false }, want: [] },
  { name: 'none of a past boot', given: { stored: { ...ARMED, bootId: 'old' } }, want: [] },
])('obeys $name', ({ given, want }) => {
  expect(termsToObey(facts(given))).toEqual(want);
});
