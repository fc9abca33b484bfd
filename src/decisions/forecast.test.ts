import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { factsOf, nodeOf, policyOf } from '../../test/support/reboot-facts.js';
import { MINUTE } from '../utils/duration.js';
import { forecast } from './forecast.js';
import { estimate } from './forecast-estimate.js';

const NOW = Date.UTC(2026, 0, 5, 12);
const at = (minutes: number) => NOW + minutes * MINUTE;
const halfHour = { windows: [{ start: '13:00', end: '13:25' }] };
const TOMORROW = 24 * 60;
const USUAL = { drainMs: 6 * MINUTE, totalMs: 10 * MINUTE, samples: 1 };

function waiter(policy, name: string, { dueSince = 0, node, ...wish } = {}) {
  const facts = factsOf({ policy, node: nodeOf(name, node), status: { dueSince: new Date(dueSince).toISOString() } });
  return { facts, wish: { notBefore: 0, estimate: USUAL, ...wish } };
}
const labelled = (labels: object) => ({ node: { labels } });
const role = (name: string) => labelled({ [`node-role.kubernetes.io/${name}`]: '' });
const down = { node: nodeOf('x', { ready: 'Unknown' }), status: {} };
const cordoned = { node: nodeOf('x', { spec: { unschedulable: true } }), status: {} };

function outline(nodes) {
  const { turns, left } = forecast(nodes, NOW);
  return Object.fromEntries([
    ...turns.map(({ name, start }) => [name, (start - NOW) / MINUTE]),
    ...left.map(({ name, reason }) => [name, reason]),
  ]);
}

it.each([
  { name: 'goes one at a time', want: { a: 0, b: 10, c: 20 } },
  { name: 'fills the slots', spec: { maxUnavailable: 2 }, want: { a: 0, b: 0, c: 10 } },
  { name: 'leaves the gap', spec: { lockReleaseDelay: '5m' }, want: { a: 0, b: 15, c: 30 } },
  {
    name: 'moves a drain that would be cut off',
    spec: { schedule: halfHour },
    want: { a: 60, b: 70, c: 60 + TOMORROW },
  },
  {
    name: 'lets a drain finish',
    spec: { schedule: { ...halfHour, onClose: 'Finish' } },
    want: { a: 60, b: 70, c: 80 },
  },
  {
    name: 'knows that a window is too short',
    spec: { schedule: { windows: [{ start: '13:00', end: '13:05' }] } },
    waiters: { a: {} },
    want: { a: 'Window' },
  },
  {
    name: 'skips a freeze, but not for an urgent request',
    spec: { schedule: { freezes: [{ from: '2026-01-05', until: '2026-01-05' }] } },
    waiters: { a: {}, b: { request: { ignoreSchedule: true } } },
    want: { b: 0, a: 12 * 60 },
  },
  {
    name: 'takes the longest wait first and the control plane last',
    waiters: { a: role('control-plane'), b: { dueSince: 2 }, c: { dueSince: 1 } },
    want: { c: 0, b: 10, a: 20 },
  },
  {
    name: 'takes the members of etcd in turn',
    spec: { maxUnavailable: 3 },
    waiters: { a: role('etcd'), b: role('etcd'), c: role('control-plane') },
    want: { a: 0, b: 10, c: 0 },
  },
  { name: 'waits out a back-off', waiters: { a: { notBefore: at(33) }, b: {} }, want: { b: 0, a: 33 } },
  {
    name: 'keeps to one domain',
    spec: { maxUnavailable: 3, topologyKey: 'zone' },
    waiters: { a: labelled({ zone: '1' }), b: labelled({ zone: '2' }), c: labelled({ zone: '1' }) },
    want: { a: 0, c: 0, b: 10 },
  },
  {
    name: 'waits for work in hand, whose cordon then goes',
    spec: { countCordoned: true },
    ...{ other: { ...cordoned, status: { work: { policy: 'all', cordonedAt: 'then' } } }, workEnd: at(4) },
    want: { a: 4, b: 14, c: 24 },
  },
  { name: 'promises nothing behind a dead node', waiters: { a: {} }, other: down, want: { a: 'Budget' } },
  { name: 'passes a cordoned node', waiters: { a: {} }, other: cordoned, want: { a: 0 } },
  {
    name: 'counts a cordoned node on request',
    spec: { countCordoned: true },
    waiters: { a: {} },
    other: cordoned,
    want: { a: 'Budget' },
  },
])('$name', ({ spec, waiters = { a: {}, b: {}, c: {} }, other, workEnd, want }) => {
  const policy = policyOf(spec);
  const nodes = Object.entries(waiters).map(([name, more]) => waiter(policy, name, more));
  expect(outline(other ? [...nodes, { facts: factsOf({ policy, ...other }), workEnd }] : nodes)).toEqual(want);
});

it('takes control-plane nodes in turn across policies', () => {
  const nodes = ['a', 'b'].map((name) => waiter(policyOf({}, name), name, role('control-plane')));
  expect(outline(nodes)).toEqual({ a: 0, b: 10 });
});

it("does not let one policy's long queue hold up another's", () => {
  const [busy, quiet] = [policyOf({}, 'busy'), policyOf({}, 'quiet')];
  const nodes = Array.from({ length: 50 }, (_, i) => waiter(busy, `n${i}`));
  expect(outline([...nodes, waiter(quiet, 'z')]).z).toBe(0);
});

it('gives each node one turn, inside a window and within the budget', () => {
  const holds = (minutes: number[], slots: number) => {
    const policy = policyOf({ maxUnavailable: slots, schedule: halfHour });
    const nodes = minutes.map((length, i) =>
      waiter(policy, `n${i}`, { estimate: { drainMs: 0, totalMs: length * MINUTE } }),
    );
    const { turns } = forecast(nodes, NOW);
    expect(turns.map(({ name }) => name).sort()).toEqual(minutes.map((_, i) => `n${i}`).sort());
    for (const { start } of turns) {
      expect(new Date(start).toISOString().slice(11, 16)).toMatch(/^13:([01]\d|2[0-4])$/);
      expect(turns.filter((turn) => turn.start <= start && start < turn.end).length).toBeLessThanOrEqual(slots);
    }
  };
  const lengths = fc.array(fc.integer({ min: 1, max: 90 }), { maxLength: 12 });
  fc.assert(fc.property(lengths, fc.integer({ min: 1, max: 3 }), holds), { seed: 1, numRuns: 40 });
});

it('estimates from the median of the successes of that type', () => {
  const time = (minutes: number) => new Date(at(minutes)).toISOString();
  const entry = (minutes: number, more = {}) => ({
    ...{
      type: 'Reboot',
      outcome: 'Succeeded',
      startedAt: time(0),
      orderedAt: time(minutes - 3),
      finishedAt: time(minutes),
    },
    ...more,
  });
  const history = [entry(4), entry(600), entry(5), entry(30, { outcome: 'Failed' }), entry(30, { type: 'Fence' })];
  expect(estimate(history, 'Reboot')).toEqual({ drainMs: 2 * MINUTE, totalMs: 5 * MINUTE, samples: 3 });
  expect(estimate(history, 'Apply').samples).toBe(0);
});
