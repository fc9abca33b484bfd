import { expect, it } from '@jest/globals';
import { sketchedRequest } from '../../../test/support/maintenance-requests.js';
import { DAY } from '../../utils/duration.js';
import { planJobs } from './plan.js';
import { RunAnnotation } from './requests.js';

const [A, B] = ['a'.repeat(12), 'b'.repeat(12)];

/** The plan for the nodes a and b. `claim` is what an earlier run left on the request of a. */
function plan({ claim, sketch, noted = [], fresh = [], now = 0, nodes = 2, ...flags }) {
  const entries = Object.entries({ run: 'this', ...claim }).map(([key, value]) => [RunAnnotation[key], value]);
  const request = sketchedRequest('maintain-a', { annotations: Object.fromEntries(entries), ...sketch });
  request.metadata.creationTimestamp = new Date(0).toISOString();
  const facts = {
    subjects: [
      { name: 'a', token: A },
      { name: 'b', token: B },
    ].slice(0, nodes),
    requests: new Map(claim ? [['maintain-a', request]] : []),
    noted: new Map([...noted.map((token) => [token, 0]), ...fresh.map((token) => [token, now])]),
    ...{ run: 'this', requester: 'storage', isRunnerGone: (runner) => runner === 'dead', ...flags },
  };
  return planJobs(facts, now)
    .map(({ stage, isLeftOver }) => `${stage}${isLeftOver ? ' first' : ''}`)
    .join(', ');
}

it.each([
  { name: 'a new run', want: 'todo, todo' },
  { name: 'a finished node', noted: [B], want: 'todo, succeeded' },
  { name: 'a finished node, with --start-over', noted: [B], startOver: true, want: 'todo, todo' },
  { name: 'a finished node that is named alone', noted: [A], nodes: 1, want: 'todo' },
  { name: 'an old run, with --skip-finished', noted: [B], now: 8 * DAY, skipFinished: true, want: 'todo, succeeded' },
  { name: 'an old run, with --start-over', noted: [B], now: 8 * DAY, startOver: true, want: 'todo, todo' },
  { name: 'a weekend', noted: [B], now: 3 * DAY, want: 'todo, succeeded' },
  { name: 'a failure on another machine', claim: { command: 'failed', finished: B }, want: 'todo first, succeeded' },
  {
    name: 'a failure of another command',
    claim: { run: 'x', command: 'failed', finished: B },
    want: 'todo first, todo',
  },
  { name: 'a failure after an older success', claim: { command: 'failed' }, noted: [A], want: 'todo first, todo' },
  { name: 'a request that a dead process left waiting', claim: { runner: 'dead' }, want: 'todo, todo' },
  {
    name: 'a success that the cluster never heard of',
    claim: { runner: 'dead', command: 'started' },
    noted: [A],
    want: 'succeeded first, todo',
  },
  {
    name: 'a node still on its way back',
    claim: {},
    sketch: { phase: 'Returning' },
    noted: [A],
    want: 'succeeded first, todo',
  },
  {
    name: 'a command cut off, with --take-over',
    claim: { command: 'started' },
    takeOver: true,
    want: 'todo first, todo',
  },
])('goes on after $name', ({ want, ...given }) => {
  expect(plan(given)).toBe(want);
});

it.each([
  { says: 'a run of storage that may still go on', claim: { runner: 'alive' } },
  { says: 'may still go on', claim: { runner: 'alive', command: 'started' }, noted: [A] },
  { says: 'may still be running', claim: { runner: 'dead', command: 'started' } },
  {
    says: 'network has left it in maintenance',
    claim: { run: 'x', command: 'failed' },
    sketch: { requester: 'network' },
  },
  { says: 'no run of maintain made it', claim: {}, sketch: { annotations: {} }, takeOver: true },
])('refuses, and says: $says', ({ says, ...given }) => {
  expect(() => plan(given)).toThrow(says);
});

it.each([
  { name: 'alone', noted: [B] },
  { name: 'beside a new one', noted: [B], fresh: [A] },
  { name: 'with --take-over', noted: [B], takeOver: true },
  { name: 'of a run that left a request', noted: [B], claim: { command: 'failed' } },
  { name: 'that only the cluster has', claim: { command: 'failed', finished: B } },
])('does not skip a node for a note from last week, $name', (given) => {
  expect(() => plan({ ...given, now: 6 * DAY })).toThrow('did b, as long as 6d ago');
});
