import { describe, expect, it } from '@jest/globals';
import { at, device, fencingFacts, levelsOf, nodeWith, NOW } from '../../../test/support/fencing-facts.js';
import { withIdentity } from '../device-checks/identity.js';
import { after } from './after.js';
import { wrongMachine } from './confirming.js';
import { earlierCheck, identityOf } from './identity.js';
import { knownMachines, machinesToStore } from './machines.js';
import { next } from './next.js';

const OWN = '00112233445566778899aabbccddeeff';
const OTHER = '4c4c4544004235108052b4c04f4e3732';
const SHARED = 'e7b45c00890911eb80007cc255106afe';
const PLACEHOLDER = '03000200-0400-0500-0006-000700080009';

const node = (name: string, systemUUID: string, status = 'True', uid = `${name}-uid`) => ({
  metadata: { name, uid },
  status: { conditions: [{ type: 'Ready', status }], nodeInfo: { systemUUID } },
});
const NODES = [node('n', OWN), node('other', OTHER), node('a', SHARED), node('b', SHARED), node('c', PLACEHOLDER)];
const machines = knownMachines({}, NODES, [{ nodeUid: 'n-uid', options: 'outlived' }]);
const drilled = (digest: string) =>
  knownMachines({}, NODES, [{ nodeUid: 'n-uid', options: 'outlived' }], new Map([['n', digest]]));
const says = (uuid?: string) => ({ kind: 'Machine', uuid });
const SILENT = { kind: 'NoAnswer', message: 'it timed out' };
const evidence = (given) => ({ nodeName: 'n', machines, levelDigest: 'fresh', answer: SILENT, ...given });

// prettier-ignore
it.each([
  { name: 'its own UUID', given: { answer: says(OWN) }, want: 'Verified' },
  { name: 'that with three fields turned', given: { answer: says('33221100-5544-7766-8899-AABBCCDDEEFF') }, want: 'Verified' },
  { name: 'that reversed, as ipmitool prints it', given: { answer: says(' ff ee dd cc bb aa 99 88 77 66 55 44 33 22 11 00\n') }, want: 'Verified' },
  { name: "another node's", given: { answer: says(OTHER) }, want: 'WrongMachine', words: 'machine of node other' },
  { name: "nobody's", given: { answer: says('1'.repeat(32)) }, want: 'Unverified', words: 'no Node has that systemUUID' },
  { name: 'none', given: { answer: says('To be filled by O.E.M.') }, want: 'Unverified', words: 'has no UUID' },
  { name: 'a placeholder that one other node has', given: { answer: says(PLACEHOLDER) }, want: 'Unverified' },
  { name: 'one that it shares', given: { nodeName: 'a', answer: says(SHARED) }, want: 'Unverified', words: 'shared by nodes a, b' },
  { name: 'one that others share', given: { answer: says(SHARED) }, want: 'Unverified' },
  { name: "another node's address", given: { answer: says(OWN), addresses: { sameAs: 'a' } }, want: 'WrongMachine', words: 'Node a has' },
  { name: 'options that it has outlived', given: { levelDigest: 'outlived' }, want: 'WrongMachine', words: 'left this node running' },
  { name: 'options that another node has outlived', given: { nodeName: 'other', levelDigest: 'outlived' }, want: 'Unverified' },
  { name: 'options that passed a drill', given: { machines: drilled('fresh') }, want: 'Verified' },
  { name: 'other options than were drilled', given: { machines: drilled('old') }, want: 'Unverified' },
  { name: "a drill, and now another node's UUID", given: { machines: drilled('fresh'), answer: says(OTHER) }, want: 'WrongMachine' },
  { name: 'a drill, and an off outlived', given: { machines: drilled('outlived'), levelDigest: 'outlived' }, want: 'WrongMachine' },
  { name: 'silence after a recent match', given: { earlier: { systemUUID: OWN, isRecent: true } }, want: 'Verified' },
  { name: 'silence after an old match', given: { earlier: { systemUUID: OWN } }, want: 'Unverified', words: 'it timed out' },
  { name: 'silence after an old mismatch', given: { earlier: { systemUUID: OTHER } }, want: 'WrongMachine' },
  { name: 'a match after a mismatch', given: { answer: says(OWN), earlier: { systemUUID: OTHER, isRecent: true } }, want: 'Verified' },
  { name: 'an address that only a check had time to compare', given: { earlier: { sameAddressAs: 'a' } }, want: 'WrongMachine' },
  { name: 'an address that the other node has given up', given: { addresses: {}, earlier: { sameAddressAs: 'a' } }, want: 'Unverified' },
])('a device with $name is $want', ({ given, want, words = '' }) => {
  const { outcome, message = '' } = identityOf(evidence(given));
  expect([outcome, message]).toEqual([want, expect.stringContaining(words)]);
});

it('takes the newest check of the same options', () => {
  const template = (seconds, report) => ({
    status: { deviceCheck: { finishedAt: at(seconds), nodes: { n: report } } },
  });
  const templates = [
    template(-90_000, { optionsDigest: 'x', systemUUID: OTHER, fallbacks: { f: { optionsDigest: 'z' } } }),
    template(-60, { fallbacks: { f: { optionsDigest: 'x', systemUUID: OWN } } }),
  ];
  const found = ['x', 'y', 'z'].map((optionsDigest) => earlierCheck(templates, { nodeName: 'n', optionsDigest }, NOW));
  expect(found).toEqual([{ systemUUID: OWN, isRecent: true }, undefined, { isRecent: false }]);
});

describe('what is stored of a machine', () => {
  const stored = machinesToStore({ gone: '{}', n: 'damaged' }, [node('n', OWN)], [{ nodeUid: 'n-uid', options: 'x' }]);

  it.each([
    { name: 'outlasts what an ill node says', now: node('n', OTHER, 'False'), want: [OWN, ['x']] },
    { name: 'follows a healthy node', now: node('n', OTHER), want: [OTHER, ['x']] },
    {
      name: 'is not that of a new Node of the same name',
      now: node('n', OTHER, 'False', 'new'),
      want: [OTHER, undefined],
    },
  ])('$name', ({ now, want }) => {
    const { systemUUID, outlived } = knownMachines(stored, [now], []).records.get('n');
    expect([systemUUID, outlived]).toEqual(want);
  });

  it('leaves out nodes that are gone, or were never healthy', () => {
    expect(Object.keys(machinesToStore(stored, [node('ill', OWN, 'False')], []))).toEqual([]);
  });
});

// prettier-ignore
it.each([
  { name: 'says nothing of a device that cannot be asked', given: { answer: { kind: 'Unsupported' } }, want: { result: 'On' } },
  { name: 'keeps a match for fences', given: { answer: says(OWN) }, want: { result: 'On', identity: 'Verified', systemUUID: OWN, optionsDigest: 'x' } },
  { name: 'does not pass an earlier match off as new', given: { earlier: { systemUUID: OWN, isRecent: true } }, want: { result: 'On', identity: 'Unverified' } },
  { name: 'keeps an earlier mismatch', given: { earlier: { systemUUID: OTHER } }, want: { result: 'Misconfigured', message: expect.any(String), identity: 'WrongMachine', systemUUID: OTHER, optionsDigest: 'x' } },
  { name: 'finds fault with what requireIdentity refuses', given: { isRequired: true }, want: { result: 'Misconfigured', message: expect.stringContaining('requireIdentity'), identity: 'Unverified' } },
])('a check $name', ({ given, want }) => {
  expect(withIdentity({ result: 'On' }, evidence({ optionsDigest: 'x', ...given }))).toEqual(want);
});

describe('a fence', () => {
  const WRONG = identityOf(evidence({ answer: says(OTHER) }));
  const owed = { path: '', power: 'Unknown', restore: 'Owed' };
  const facts = ({ answer = says(OWN), state = {}, requireIdentity = false }) => {
    const devices = [device({ identity: identityOf(evidence({ answer })), optionsDigest: 'x', systemUUID: OWN })];
    const made = fencingFacts({
      state: { phase: 'PoweringOff', ...state },
      recent: { session: { purpose: 'fence', devices } },
    });
    return { ...made, remediation: { ...made.remediation, spec: { requireIdentity } } };
  };
  const refused = (reason: string) => ({ state: { phase: 'Finished', failure: { reason } } });

  // prettier-ignore
  it.each([
    { name: 'stores the options and the UUID before its off', given: { requireIdentity: true }, want: { effect: { type: 'fence' }, intent: { switched: [{ optionsDigest: 'x', systemUUID: OWN }] } } },
    { name: 'uses an unverified device', given: { answer: SILENT }, want: { effect: { type: 'fence' } } },
    { name: 'refuses the wrong machine', given: { answer: says(OTHER) }, want: refused('WrongMachine') },
    { name: 'refuses a choice by position', given: { answer: { kind: 'SeveralSystems' } }, want: refused('InvalidSpec') },
    { name: 'goes on to a fallback', given: { answer: says(OTHER), state: { levels: levelsOf([''], ['pdu']) } }, want: { state: { phase: 'PoweringOff', level: 1 } } },
    { name: 'refuses an unverified device with requireIdentity', given: { answer: says(), requireIdentity: true }, want: refused('IdentityUnverified') },
    { name: 'but asks a silent one again', given: { answer: SILENT, requireIdentity: true }, want: { state: { phase: 'PoweringOff', failures: 1 } } },
    { name: 'takes no late off of the wrong machine for a success, and undoes it', given: { answer: says(OTHER), state: { switched: [{ ...owed, restore: 'Never' }] } }, want: { state: { phase: 'PoweringOn', failure: { reason: 'WrongMachine' }, switched: [{ restore: 'Owed', wrongMachine: true }] } } },
  ])('$name', ({ given, want }) => {
    expect(next(facts(given))).toMatchObject(want);
  });

  it('releases nothing if the wrong machine shows while its off is under way', () => {
    const state = { switched: [owed], attempt: { deadline: at(15), repeatable: true } };
    const value = [{ path: '', sent: { ok: true }, status: { power: 'Off' }, identity: WRONG }];
    expect(after(facts({ state }), { type: 'fence' }, { value }).state).toMatchObject({
      ...{ phase: 'PoweringOn', failure: { reason: 'WrongMachine' } },
      switched: [{ power: 'Off', restore: 'Owed', wrongMachine: true }],
    });
  });

  describe('whose off is withheld', () => {
    const WITHHELD = { sent: { ok: false, wasWithheld: true, failure: { cause: 'Failed' } }, identity: WRONG };
    const SENT = { sent: { ok: true }, status: { power: 'Off' } };
    const DEBT = { restore: 'Owed', wrongMachine: true };
    function ended(state: object, reports: Record<string, object> = { '': WITHHELD }) {
      const value = Object.entries(reports).map(([path, report]) => ({ path, ...report }));
      const recent = { session: { purpose: 'fence', devices: value.map(({ path }) => device({ path })) } };
      const { effect, intent } = next(fencingFacts({ state: { phase: 'PoweringOff', ...state }, recent }));
      return after(fencingFacts({ state: intent, recent }), effect, { value }).state;
    }

    // prettier-ignore
    it.each([
      { name: 'owes that machine nothing', state: {}, want: { phase: 'Finished', failure: { reason: 'WrongMachine' }, switched: undefined } },
      { name: 'goes on to a fallback with no debt', state: { levels: levelsOf([''], ['pdu']) }, want: { phase: 'PoweringOff', level: 1, switched: undefined } },
      { name: 'undoes an earlier off that failed or was cut short', state: { switched: [{ ...owed, watchUntil: at(-1) }] }, want: { phase: 'PoweringOn', switched: [DEBT] } },
      { name: 'undoes one of which nothing more is stored', state: { switched: [owed] }, want: { phase: 'PoweringOn', switched: [DEBT] } },
      { name: 'keeps the debt of an earlier level', state: { levels: levelsOf(['pdu'], ['']), level: 1, switched: [{ ...owed, path: 'pdu' }] }, want: { waiting: { reason: 'OffUnconfirmed' }, switched: [{ ...owed, path: 'pdu' }] } },
      { name: 'owes only the feed that was switched', state: { levels: levelsOf(['', 'b']) }, reports: { '': WITHHELD, b: SENT }, want: { phase: 'PoweringOn', switched: [{ path: 'b', ...DEBT }] } },
    ])('$name', ({ state, reports, want }) => {
      expect(ended(state, reports)).toMatchObject(want);
    });
  });

  it('blames the options for an outlived off, unless the node has booted since', () => {
    const state = { phase: 'Confirming', switched: [{ ...owed, optionsDigest: 'x' }] };
    const blamed = (bootID) => wrongMachine(fencingFacts({ state, node: nodeWith({ bootID }) })).outlivedOptions;
    expect([blamed('first'), blamed('second')]).toEqual(['x', undefined]);
  });
});
