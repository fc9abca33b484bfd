import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { schedule } from '../api/schedule.js';
import { MINUTE } from '../utils/duration.js';
import { compileSchedule } from './calendar/calendar.js';
import { forecast } from './forecast.js';
import { estimate } from './forecast-estimate.js';

const NOW = Date.UTC(2026, 0, 5, 12);
const at = (minutes: number) => NOW + minutes * MINUTE;
const calendarOf = (spec = {}) => compileSchedule(schedule.parse(spec)).calendar;
const halfHour = calendarOf({ windows: [{ start: '13:00', end: '13:25' }] });
const TOMORROW = 24 * 60;

const waiter = (name: string, more = {}) => ({
  ...{ name, controlPlane: false, dueSince: 0, notBefore: 0, ignoreSchedule: false },
  estimate: { drainMs: 6 * MINUTE, totalMs: 10 * MINUTE, samples: 1 },
  ...more,
});
const policy = (more = {}) => ({
  ...{ name: 'p', slots: 1, calendar: calendarOf(), finishes: false, gapMs: 0 },
  waiters: ['a', 'b', 'c'].map((name) => waiter(name)),
  ...more,
});
const zone = (name: string) => ({ labels: { zone: name } });
const down = { name: 'x', policy: 'p', controlPlane: false, until: Infinity };

function outline(policies, occupants = []) {
  const { turns, left } = forecast(policies, occupants, NOW);
  return Object.fromEntries([
    ...turns.map(({ name, start }) => [name, (start - NOW) / MINUTE]),
    ...left.map(({ name, reason }) => [name, reason]),
  ]);
}

it.each([
  { name: 'goes one at a time', spec: {}, want: { a: 0, b: 10, c: 20 } },
  { name: 'fills the slots', spec: { slots: 2 }, want: { a: 0, b: 0, c: 10 } },
  { name: 'leaves the gap', spec: { gapMs: 5 * MINUTE }, want: { a: 0, b: 15, c: 30 } },
  {
    name: 'moves a drain that would be cut off',
    spec: { calendar: halfHour },
    want: { a: 60, b: 70, c: 60 + TOMORROW },
  },
  { name: 'lets a drain finish', spec: { calendar: halfHour, finishes: true }, want: { a: 60, b: 70, c: 80 } },
  {
    name: 'knows that a window is too short',
    spec: { calendar: calendarOf({ windows: [{ start: '13:00', end: '13:05' }] }), waiters: [waiter('a')] },
    want: { a: 'Window' },
  },
  {
    name: 'skips a freeze, but not for an urgent request',
    spec: {
      calendar: calendarOf({ freezes: [{ from: '2026-01-05', until: '2026-01-05' }] }),
      waiters: [waiter('a'), waiter('b', { ignoreSchedule: true })],
    },
    want: { b: 0, a: 12 * 60 },
  },
  {
    name: 'takes the longest wait first and the control plane last',
    spec: {
      waiters: [waiter('a', { controlPlane: true }), waiter('b', { dueSince: 2 }), waiter('c', { dueSince: 1 })],
    },
    want: { c: 0, b: 10, a: 20 },
  },
  {
    name: 'waits out a back-off',
    spec: { waiters: [waiter('a', { notBefore: at(33) }), waiter('b')] },
    want: { b: 0, a: 33 },
  },
  {
    name: 'keeps to one domain',
    spec: {
      slots: 3,
      topologyKey: 'zone',
      waiters: [waiter('a', zone('1')), waiter('b', zone('2')), waiter('c', zone('1'))],
    },
    want: { a: 0, c: 0, b: 10 },
  },
  { name: 'waits for work in hand', spec: {}, occupants: [{ ...down, until: at(4) }], want: { a: 4, b: 14, c: 24 } },
  {
    name: 'promises nothing behind a dead node',
    spec: { waiters: [waiter('a')] },
    occupants: [down],
    want: { a: 'Budget' },
  },
])('$name', ({ spec, occupants, want }) => {
  expect(outline([policy(spec)], occupants)).toEqual(want);
});

it('takes control-plane nodes in turn across policies', () => {
  const policies = ['a', 'b'].map((name) => policy({ name, waiters: [waiter(name, { controlPlane: true })] }));
  expect(outline(policies)).toEqual({ a: 0, b: 10 });
});

it('gives each node one turn, inside a window and within the budget', () => {
  const holds = (minutes: number[], slots: number) => {
    const waiters = minutes.map((length, i) => waiter(`n${i}`, { estimate: { drainMs: 0, totalMs: length * MINUTE } }));
    const { turns } = forecast([policy({ slots, waiters, calendar: halfHour })], [], NOW);
    expect(turns.map(({ name }) => name).sort()).toEqual(waiters.map(({ name }) => name).sort());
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
