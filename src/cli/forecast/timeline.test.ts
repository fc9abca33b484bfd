import { expect, it } from '@jest/globals';
import { nodeOf } from '../../../test/support/reboot-facts.js';
import { outlook } from '../../insight/forecast.js';
import { plainText } from '../terminal/layout.js';
import { timeline } from './timeline.js';

const NOW = Date.parse('2026-01-05T12:00:00Z');
const at = (minutes: number) => new Date(NOW + minutes * 60_000).toISOString();
const history = [{ type: 'Reboot', outcome: 'Succeeded', startedAt: at(-99), orderedAt: at(-94), finishedAt: at(-79) }];
const due = { dueSince: at(-60), waitingFor: [{ reason: 'Window', message: '' }] };

function foresee(spec, statuses, specs = {}, nodeSpecs = {}) {
  const names = Object.keys(statuses);
  const records = names.map((name) => ({
    metadata: { name },
    spec: specs[name],
    status: { policy: 'p', ...statuses[name] },
  }));
  const policies = [{ metadata: { name: 'p' }, spec }];
  const nodes = names.map((name) =>
    nodeOf(name, { ready: statuses[name].downSince ? 'Unknown' : 'True', spec: nodeSpecs[name] }),
  );
  return outlook({ policies, records, nodes, remediations: [] }, NOW);
}

it("draws the windows and the nodes in the policy's time zone", () => {
  const schedule = { timeZone: 'Europe/Berlin', windows: [{ days: ['mon', 'thu'], start: '23:30', end: '00:10' }] };
  const blocked = { dueSince: at(-60), waitingFor: [{ reason: 'BlockingPod', message: 'Blocked by pod a/b' }] };
  const seen = foresee({ schedule }, { a: { ...due, history }, b: due, c: due, d: blocked, e: {} });
  expect(plainText(timeline(seen, { now: NOW, width: 60 }))).toBe(`Policy p: 3 nodes, 1 at a time
A reboot takes 20m (the median of 1). Times are in
Europe/Berlin.

Window Mon 5 Jan 23:30 to Tue 6 Jan 00:10
  Mon 23:30  a  ██████████████████·················· 20m
  Mon 23:50  b  ··················██████████████████ 20m

Window Thu 8 Jan 23:30 to Fri 9 Jan 00:10
  Thu 23:30  c  ████████████████████████████████████ 20m

These are done by Thu 8 Jan 23:50, in 3d10h.

NO ESTIMATE  BECAUSE
d            BlockingPod: Blocked by pod a/b`);
});

const down = { downSince: at(-10) };
const inHand = (reason: string, startedAt = at(-5)) => ({
  history,
  work: { policy: 'p', startedAt, actions: [{ type: 'Reboot' }] },
  waitingFor: [{ reason, message: 'why' }],
});
it.each([
  { name: 'an open gate', other: inHand('Gate') },
  { name: 'a drain that a budget holds', other: inHand('DisruptionBudget') },
  { name: 'a pod that is leaving', other: inHand('Eviction'), start: 15 },
  { name: 'a pod that does not leave', other: inHand('Eviction', at(-50)) },
  {
    name: 'a dead node that an autoscaler is removing',
    ...{ other: down, otherNode: { taints: [{ key: 'ToBeDeletedByClusterAutoscaler' }] }, start: 0 },
  },
  { name: 'maxNotReady', spec: { maxUnavailable: 2, maxNotReady: 0 }, other: down },
  { name: 'work in hand', other: { history, work: { startedAt: at(-5), actions: [{ type: 'Reboot' }] } }, start: 15 },
  { name: 'a node that is down', other: down },
  { name: 'a failed node that keeps its slot', other: { work: { actions: [] }, failure: { message: '' } } },
  { name: 'the end of lockTtl', spec: { lockTtl: '1h' }, other: down, start: 50 },
  { name: 'an unlocked node', other: down, otherSpec: { unlockedAt: at(-1) }, start: 0 },
  { name: 'the gap after a return', spec: { lockReleaseDelay: '30m' }, other: { returnedAt: at(-10) }, start: 20 },
  { name: 'a pause', spec: { paused: true }, other: {} },
])('takes $name into account', ({ spec, other, otherSpec, otherNode, start }) => {
  const { nodes, blocked } = foresee(spec, { a: due, other }, { other: otherSpec }, { other: otherNode });
  const turn = nodes.find(({ name }) => name === 'a');
  expect(turn && (Date.parse(turn.start) - NOW) / 60_000).toBe(start);
  expect(blocked.some(({ name }) => name === 'a')).toBe(start === undefined);
});

it('promises nothing for a node whose last drain timed out', () => {
  const backOff = { reason: 'DrainTimedOut', message: 'Stuck', until: at(1) };
  expect(foresee({}, { a: { ...due, backOff } })).toMatchObject({ nodes: [], blocked: [{ reason: 'DrainTimedOut' }] });
});

it('names no end for work that waits for a person, nor for the policy', () => {
  const text = plainText(
    timeline(foresee({ maxUnavailable: 2 }, { a: due, b: inHand('Gate') }), { now: NOW, width: 80 }),
  );
  expect(text).toMatch(/^b +Gate: why/m);
  expect(text).not.toMatch(/^Done by/m);
});

it('lists who will be due for their uptime, and who will be late', () => {
  const spec = {
    maxUptime: '30d',
    deadline: '2h',
    schedule: { timeZone: 'Europe/Berlin', windows: [{ start: '23' }] },
  };
  const held = { ...due, waitingFor: [{ reason: 'Held', message: 'The node is on hold' }] };
  const seen = foresee(spec, {
    a: { uptime: { bootId: 'first', since: at(-600) } },
    b: { ...held, deadline: { since: at(-60) } },
    c: { ...held, deadline: { since: at(-180) } },
  });
  expect(
    plainText(timeline(seen, { now: NOW, width: 80 }))
      .split('\n\n')
      .slice(1),
  ).toEqual([
    `NOT DUE YET  REACHES maxUptime              ITS TURN
a            Wed 4 Feb 03:00 Europe/Berlin  Wed 4 Feb 23:00`,
    `LATE  DEADLINE                       MISSES IT
c     Mon 5 Jan 12:00 Europe/Berlin  by 1h so far
b     Mon 5 Jan 14:00 Europe/Berlin  unless it is freed
a     Wed 4 Feb 05:00 Europe/Berlin  by 18h`,
  ]);
});
