import { expect, it } from '@jest/globals';
import { sketchedRequest } from '../../../test/support/maintenance-requests.js';
import { LockAnnotation } from '../../api/fleetlock.js';
import { leftByRuns, RunAnnotation } from './requests.js';
import { nextStep } from './steps.js';

const ours = (sketch = {}, runner = 'us') =>
  sketchedRequest('maintain-a', { annotations: { [RunAnnotation.runner]: runner }, ...sketch });
const lock = (...keys: string[]) =>
  sketchedRequest('fleetlock-a', {
    requester: 'fleetlock',
    annotations: Object.fromEntries(keys.map((key) => [key, '2026-01-05T00:00:00Z'])),
  });

function step(job: object, facts: object) {
  const usual = { request: ours(), others: [], runner: 'us', requester: 'storage' };
  const found = nextStep({ name: 'a', token: 't', stage: 'todo', uid: 'uid', ...job }, { ...usual, ...facts });
  return 'ending' in found ? `${found.kind} ${found.ending.result}` : found.kind;
}

const fresh = { uid: undefined };
const succeeded = { stage: 'succeeded' };
it.each([
  { name: 'asks', job: fresh, facts: { request: undefined }, want: 'create' },
  {
    name: 'asks only after the left-overs',
    job: fresh,
    facts: { request: undefined, hasLeftOvers: true },
    want: 'wait',
  },
  { name: "leaves another run's request", job: fresh, facts: { request: ours({}, 'them') }, want: 'close Failed' },
  { name: 'does not ask again for what was deleted', facts: { request: undefined }, want: 'close Failed' },
  { name: 'waits for the drain', facts: { request: ours({ phase: 'Draining' }) }, want: 'wait' },
  { name: 'starts once drained', want: 'start' },
  { name: 'does not start on a deleted request', facts: { request: ours({ isEnded: true }) }, want: 'close Failed' },
  { name: 'does not start before a left-over', facts: { hasLeftOvers: true }, want: 'wait' },
  {
    name: "waits for another's work",
    facts: { others: [sketchedRequest('x', { requester: 'network' })] },
    want: 'wait',
  },
  { name: 'does not wait for its own user', facts: { others: [sketchedRequest('x')] }, want: 'start' },
  { name: 'goes before a lock that waits', facts: { others: [lock(LockAnnotation.askedAt)] }, want: 'start' },
  {
    name: 'waits for a lock that is granted',
    facts: { others: [lock(LockAnnotation.askedAt, LockAnnotation.grantedAt)] },
    want: 'wait',
  },
  { name: 'withdraws at a stop', facts: { isStopping: true }, want: 'withdraw Unchanged' },
  { name: 'keeps a left-over at a stop', job: { isLeftOver: true }, facts: { isStopping: true }, want: 'close Failed' },
  { name: 'fails with its request', facts: { request: ours({ phase: 'Failed' }) }, want: 'withdraw Failed' },
  {
    name: 'tells of a request lost under a command',
    job: { stage: 'running' },
    facts: { request: undefined },
    want: 'alarm',
  },
  { name: 'gives a finished node back', job: succeeded, want: 'giveBack' },
  {
    name: 'frees no slot before the withdrawals',
    job: succeeded,
    facts: { isStopping: true, hasWaiting: true },
    want: 'wait',
  },
  { name: 'waits for the return', job: succeeded, facts: { request: ours({ phase: 'Returning' }) }, want: 'wait' },
  {
    name: 'fails for a node that is not back',
    job: succeeded,
    facts: { request: ours({ phase: 'Returning', failure: 'late' }) },
    want: 'close Failed',
  },
  {
    name: 'gives back nothing that was taken over',
    job: succeeded,
    facts: { request: ours({}, 'them') },
    want: 'close Failed',
  },
  { name: 'is done when the request is gone', job: succeeded, facts: { request: undefined }, want: 'close Done' },
])('$name', ({ job = {}, facts = {}, want }) => {
  expect(step(job, facts)).toBe(want);
});

it.each(['running', 'failed', 'cutOff'])('never ends the request of a command that is %s', (stage) => {
  for (const isStopping of [false, true]) {
    for (const phase of ['Queued', 'Draining', 'Ready', 'Failed']) {
      expect(step({ stage }, { isStopping, request: ours({ phase }) })).not.toMatch(/withdraw|giveBack/);
    }
  }
});

it.each([
  {
    name: 'says what an earlier return waits for',
    want: { kind: 'wait', detail: 'It is not back yet from its last maintenance: Returning' },
  },
  {
    name: 'does not wait for an earlier return that has failed',
    failure: 'verify timed out',
    want: { ending: { result: 'Failed', message: expect.stringMatching(/verify timed out.*rekindle maintain a$/) } },
  },
])('$name', ({ failure, want }) => {
  const facts = { request: ours({ phase: 'Returning', failure }, 'them'), others: [], runner: 'us' };
  expect(nextStep({ name: 'a', token: 't', stage: 'todo' }, facts)).toMatchObject(want);
});

it.each([
  { name: 'a run that has ended', claim: { run: 'x', command: 'started' }, want: ['a'] },
  { name: 'a run that was killed', claim: { run: 'x', runner: 'dead' }, want: ['a'] },
  { name: 'a run that goes on', claim: { run: 'x', runner: 'alive', command: 'started' }, want: [] },
  { name: 'a run that gave it back', claim: { run: 'x' }, isEnded: true, want: [] },
  { name: 'a person', claim: {}, want: [] },
])('knows whether a node was left by $name', ({ claim, isEnded, want }) => {
  const annotations = Object.fromEntries(Object.entries(claim).map(([key, value]) => [RunAnnotation[key], value]));
  const request = sketchedRequest('maintain-a', { annotations, isEnded });
  expect([...leftByRuns([request], (runner) => runner === 'dead')]).toEqual(want);
});
