import { describe, expect, it } from '@jest/globals';
import { changeOf } from './change.js';
import { fenceNotices, vanishedFenceNotices } from './fence-notices.js';
import { headline } from './headline.js';
import { nodeNotices, policyNotices } from './reboot-notices.js';

const T = '2026-01-05T02:00:00Z';
const object = (status, uid = '1') => ({ metadata: { name: 'a', uid }, status }) as never;
const change = (before, now) => ({ before: object(before), now: object(now) });
const condition = (type, status, reason = 'Reason') => ({ conditions: [{ type, status, reason, message: 'why' }] });

it('sees no change in an object that is new to it, replaced or gone', () => {
  const [first, second] = [object({}), object({ haltedAt: T })];
  expect(changeOf(second, undefined)).toBeUndefined();
  expect(changeOf(object({}, 'other'), first)).toBeUndefined();
  expect(changeOf(undefined, first)).toBeUndefined();
  expect(changeOf(second, first)).toEqual({ before: first, now: second });
});

describe('news of a node', () => {
  const work = (fields = {}) => ({ work: { id: 'w', policy: 'pool', actions: [{ type: 'Reboot' }], ...fields } });
  const entry = (fields = {}) => ({
    id: 'w',
    type: 'Reboot',
    policy: 'pool',
    message: 'why',
    cordonedAt: T,
    ...fields,
  });
  const ended = (outcome, fields = {}) => ({ history: [entry({ outcome, ...fields })] });
  const cordoned = work({ cordonedAt: T });
  const failed = { ...ended('Failed'), failure: { at: T }, ...condition('Failed', 'True') };
  const late = { policy: 'pool', deadline: { at: T, overdue: true } };
  const stillDue = { policy: 'pool', ...condition('Failed', 'True', 'StillDue') };

  it.each([
    { name: 'a slot alone is none', before: {}, now: work(), want: [] },
    { name: 'a missed deadline', before: {}, now: late, want: ['deadline: Its deadline was 2026-01-05 02:00 UTC'] },
    { name: 'a missed deadline only once', before: late, now: { ...late, ...cordoned }, want: ['drain'] },
    { name: 'the cordon', before: work(), now: cordoned, want: ['drain'] },
    {
      name: 'an order that can still be withdrawn',
      before: cordoned,
      now: work({ cordonedAt: T, orderedAt: T }),
      want: [],
    },
    { name: 'the claim', before: cordoned, now: work({ cordonedAt: T, claimed: true }), want: ['reboot'] },
    {
      name: 'both at once, in order',
      before: {},
      now: work({ cordonedAt: T, claimed: true }),
      want: ['drain', 'reboot'],
    },
    {
      name: 'a claim on a restart',
      before: {},
      now: work({ actions: [{ type: 'Restart' }], claimed: true }),
      want: [],
    },
    { name: 'the return', before: cordoned, now: ended('Succeeded'), want: ['back'] },
    { name: 'a reboot avoided', before: work(), now: ended('Succeeded', { type: 'Apply' }), want: ['applied: why'] },
    { name: 'a drain given up', before: cordoned, now: ended('Aborted'), want: ['aborted: why'] },
    { name: 'a start taken back', before: work(), now: ended('Aborted', { cordonedAt: undefined }), want: [] },
    { name: 'a failure, once', before: cordoned, now: failed, want: ['failure: why'] },
    {
      name: 'a late return after a failure',
      before: failed,
      now: { history: [...failed.history, entry({ id: 'late', outcome: 'Succeeded' })] },
      want: ['back'],
    },
    { name: 'a failure with no work', before: condition('Failed', 'False'), now: stillDue, want: ['failure: why'] },
    { name: 'a fence in the history', before: {}, now: ended('Succeeded', { type: 'Fence' }), want: [] },
    {
      name: 'the end of one work and the drain of the next',
      before: cordoned,
      now: { ...ended('Succeeded'), ...work({ id: 'next', cordonedAt: T }) },
      want: ['back', 'drain'],
    },
  ])('$name', ({ before, now, want }) => {
    const notices = nodeNotices(change(before, now));
    expect(notices.map(({ kind, detail }) => (detail ? `${kind}: ${detail}` : kind))).toEqual(want);
    for (const notice of notices) expect(notice).toMatchObject({ node: 'a', policy: 'pool' });
    expect(nodeNotices(change(now, { ...now, waitingFor: [] }))).toEqual([]);
  });

  it('goes to the policy that granted the work, though the node has moved', () => {
    const [notice] = nodeNotices(change(cordoned, { policy: 'other', ...ended('Aborted') }));
    expect(notice.policy).toBe('pool');
  });
});

it('tells of a halt once, and not of a resume', () => {
  const halted = { haltedAt: T, failures: [{ node: 'n', reason: 'RebootTimedOut' }] };
  const detail = expect.stringContaining('n (RebootTimedOut)');
  expect(policyNotices(change({}, halted))).toEqual([{ kind: 'halt', policy: 'a', detail }]);
  expect(policyNotices(change(halted, { ...halted, due: 1 }))).toEqual([]);
  expect(policyNotices(change(halted, {}))).toEqual([]);
});

describe('news of a fence', () => {
  const verdict = (status, reason?) => ({ ...condition('Succeeded', status, reason), fencing: { nodeName: 'n' } });
  const power = (restore, phase, failures = 0) => ({
    fencing: { nodeName: 'n', phase, failures, lastError: 'why', switched: [{ restore }] },
  });

  it.each([
    { name: 'a start is none', before: {}, now: verdict('Unknown'), want: [] },
    { name: 'success', before: verdict('Unknown'), now: verdict('True'), want: ['fence'] },
    { name: 'failure', before: {}, now: verdict('False'), want: ['failure'] },
    {
      name: "a person's confirmation after a failure",
      before: verdict('False'),
      now: verdict('True'),
      want: ['fence'],
    },
    { name: 'a node that recovered', before: {}, now: verdict('False', 'RemediationDeleted'), want: [] },
    { name: 'failures to switch off', before: {}, now: power('Owed', 'PoweringOff', 5), want: [] },
    { name: 'two failures to switch on', before: {}, now: power('Owed', 'PoweringOn', 2), want: [] },
    { name: 'a third', before: power('Owed', 'PoweringOn', 2), now: power('Owed', 'PoweringOn', 3), want: ['leftOff'] },
    { name: 'giving up', before: power('Owed', 'PoweringOn'), now: power('Abandoned', 'Finished'), want: ['leftOff'] },
    {
      name: 'giving up after telling',
      before: power('Owed', 'PoweringOn', 9),
      now: power('Abandoned', 'Finished'),
      want: [],
    },
    { name: 'a machine that is meant to stay off', before: {}, now: power('Never', 'Finished'), want: [] },
  ])('$name', ({ before, now, want }) => {
    expect(fenceNotices(change(before, now))).toMatchObject(want.map((kind) => ({ kind, node: 'n' })));
    expect(fenceNotices(change(now, now))).toEqual([]);
  });

  it('includes a remediation that vanishes with the power off', () => {
    expect(vanishedFenceNotices(object(power('Owed', 'Releasing')))).toMatchObject([{ kind: 'leftOff', node: 'n' }]);
    expect(vanishedFenceNotices(object(power('Done', 'Finished')))).toEqual([]);
    expect(vanishedFenceNotices(object(power('Abandoned', 'Finished')))).toEqual([]);
  });
});

it.each([
  [undefined, 'Draining node a'],
  [' ', 'Draining node a'],
  ['⏳ Draining %s', '⏳ Draining a'],
  ['%[1]s and %[1]s, %v, %q', 'a and a, a, "a"'],
  ['100%% of %s, 50% done, %%s', '100% of a, 50% done, %s'],
  ['no name', 'no name'],
])('fills in the template %j', (drain, want) => {
  expect(headline({ kind: 'drain', node: 'a', policy: 'pool' }, { drain })).toBe(want);
});

it("names the policy in a halt's headline", () => {
  expect(headline({ kind: 'halt', policy: 'pool' }, undefined)).toBe('Reboot policy pool has halted');
});
