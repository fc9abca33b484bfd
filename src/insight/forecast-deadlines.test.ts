import { expect, it } from '@jest/globals';
import { at, nodeOf, NOON } from '../../test/support/reboot-facts.js';
import { DAY, HOUR } from '../utils/duration.js';
import { deadlinesCheck } from './checks/deadlines.js';
import { outlook } from './forecast.js';

function cluster(spec: object, statuses: Record<string, object>) {
  const records = Object.entries(statuses).map(([name, status]) => ({ metadata: { name }, status }));
  const nodes = records.map(({ metadata }) => nodeOf(metadata.name));
  return { policies: [{ metadata: { name: 'p' }, spec }], records, nodes };
}

const due = (ago: number, more = {}) => ({ dueSince: at(-ago), deadline: { since: at(-ago) }, ...more });
const up = (ago: number, more = {}) => ({ uptime: { bootId: 'first', since: at(-ago) }, ...more });
/** Room for one reboot each Saturday, from 6 June on. */
const schedule = { windows: [{ days: ['sat'], start: '00:00', end: '00:10' }] };
const HELD = { waitingFor: [{ reason: 'Held', message: '' }] };

it('says who will miss the deadline, and who has no estimate', () => {
  const statuses = { a: due(DAY), b: due(HOUR), c: due(0, HELD), d: {} };
  expect(outlook(cluster({ deadline: '7d', schedule }, statuses), NOON).late).toEqual([
    { name: 'b', policy: 'p', deadline: '2026-06-08T11:00:00Z', end: '2026-06-13T00:10:00Z' },
    { name: 'c', policy: 'p', deadline: '2026-06-08T12:00:00Z' },
  ]);
});

it('queues the nodes that maxUptime will make due behind those that are', () => {
  const statuses = { a: up(10 * DAY), b: up(29 * DAY), c: due(0), d: up(DAY, { downSince: at(0), lockExpired: true }) };
  const seen = outlook(cluster({ maxUptime: '30d', deadline: '7d', schedule }, statuses), NOON);
  expect(seen.upcoming).toEqual([
    { name: 'b', policy: 'p', dueAt: '2026-06-02T12:00:00Z', start: '2026-06-13T00:00:00Z' },
    { name: 'a', policy: 'p', dueAt: '2026-06-21T12:00:00Z', start: '2026-06-27T00:00:00Z' },
    { name: 'd', policy: 'p', dueAt: '2026-06-30T12:00:00Z' },
  ]);
  expect([seen.nodes, seen.late, seen.blocked]).toMatchObject([[{ name: 'c' }], [{ name: 'b' }], []]);
});

it('counts the soak, also for a node that is not due yet', () => {
  const agent = { bootId: 'first', due: false };
  const soak = { since: at(-50 * DAY) };
  const spec = { maxUptime: '30d', deadline: '2d', after: [{ policy: 'canary', soak: '3d' }] };
  const { policies, records } = cluster(spec, {
    a: up(29 * DAY, { agent }),
    b: due(0, { agent: { ...agent, due: true } }),
    canary: up(DAY, { agent, soak }),
  });
  const nodeSelector = { matchLabels: { name: 'canary' } };
  const canary = { metadata: { name: 'canary' }, spec: { nodeSelector, maxUptime: '30d' } };
  const nodes = records.map(({ metadata: { name } }) => nodeOf(name, { labels: { name } }));
  expect(outlook({ policies: [...policies, canary], records, nodes }, NOON).late).toMatchObject([
    { name: 'b', end: '2026-06-04T12:10:00Z' },
    { name: 'a', end: '2026-06-05T12:10:00Z' },
  ]);
});

it.each([
  { name: 'no limit', spec: { schedule }, want: undefined },
  { name: 'room for all', spec: { deadline: '15d', schedule }, want: [] },
  { name: 'too few slots', spec: { deadline: '14d', schedule }, want: ['TooFewSlots p'] },
  { name: 'enough slots', spec: { deadline: '14d', maxUnavailable: 2, schedule }, want: [] },
  { name: 'a long gap', spec: { maxUptime: '3d', lockReleaseDelay: '2d' }, want: ['TooFewSlots p'] },
  { name: 'too rare a window', spec: { deadline: '3d', maxUnavailable: 3, schedule }, want: ['DeadlineTooShort p'] },
  {
    name: 'late nodes',
    spec: { deadline: '15d', schedule },
    statuses: { a: due(16 * DAY, { deadline: { since: at(-16 * DAY), overdue: true } }), b: due(10 * DAY) },
    want: ['NodeOverdue a', 'NodeWillBeLate b'],
  },
])('check judges a policy of three nodes with $name', ({ spec, statuses, want }) => {
  const findings = deadlinesCheck.find(cluster(spec, { a: {}, b: {}, c: {}, ...statuses }), NOON);
  expect(findings?.map(({ reason, names }) => `${reason} ${names.join()}`)).toEqual(want);
});
