import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { schedule } from '../../api/schedule.js';
import { DAY, HOUR } from '../../utils/duration.js';
import { compileSchedule } from './calendar.js';
import { freezeTerms } from './freezes.js';

const compile = (spec: object) => compileSchedule(schedule.parse(spec));
const show = (ms: number) => new Date(ms).toISOString().slice(0, 13);

it.each([
  { name: 'before New Year', dates: '12-20 01-03', now: '2026-12-25', want: '2027-01-04T00 2027-12-20T00' },
  { name: 'after New Year', dates: '12-20 01-03', now: '2031-01-03', want: '2031-01-04T00 2031-12-20T00' },
  { name: 'up to a 29 February', dates: '02-01 02-29', now: '2028-02-10', want: '2028-03-01T00 2029-02-01T00' },
  { name: 'up to a missing one', dates: '02-01 02-29', now: '2027-02-10', want: '2027-03-01T00 2028-02-01T00' },
  { name: 'up to the day before one', dates: '02-01 02-28', now: '2028-02-10', want: '2028-02-29T00 2029-02-01T00' },
  { name: 'from a missing one', dates: '02-29 03-02', now: '2027-02-10', want: '2026-03-03T00 2027-03-01T00' },
  { name: 'on that day alone', dates: '02-29 02-29', now: '2028-02-29', want: '2028-03-01T00 2032-02-29T00' },
  { name: 'on all but that day', dates: '03-01 02-28', now: '2028-06-01', want: '2032-02-29T00 2032-03-01T00' },
  { name: 'all year', dates: '01-01 12-31', now: '2026-06-01', want: undefined },
  {
    name: 'where the year begins early',
    ...{ dates: '01-01 01-01', timeZone: 'Pacific/Auckland', now: '2026-12-31T12:00Z' },
    want: '2027-01-01T11 2027-12-31T11',
  },
  {
    name: 'after a long freeze that comes once',
    ...{ dates: '12-20 01-03', more: [{ from: '2026-01-01', until: '2090-12-24' }], now: '2026-06-01' },
    want: '2091-01-04T00 2091-12-20T00',
  },
])('a yearly freeze $name', ({ dates, timeZone, more = [], now, want }) => {
  const [from, until] = dates.split(' ');
  const period = compile({ timeZone, freezes: [{ from, until }, ...more] }).calendar.periodAt(Date.parse(now));
  expect(period && `${show(period.start)} ${show(period.end)}`).toBe(want);
});

it('is frozen on just the local days between the two dates', () => {
  const day = fc.nat(365).map((days) => new Date(Date.UTC(2000, 0, 1 + days)).toISOString().slice(5, 10));
  const edge = fc.constantFrom('01-01', '02-28', '02-29', '03-01', '12-31');
  const freezes = fc.array(fc.record({ from: fc.oneof(day, edge), until: fc.oneof(day, edge) }), { maxLength: 2 });
  const zones = fc.constantFrom('UTC', 'America/Santiago', 'Pacific/Kiritimati', 'Pacific/Pago_Pago');
  const times = fc.tuple(fc.integer({ min: 2026, max: 2033 }), fc.oneof(day, edge), fc.integer({ min: -24, max: 48 }));
  const property = (freezes, timeZone, [year, date, hours]) => {
    const now = Date.parse(`${year}-${date.slice(0, 2)}-01`) + (date.slice(3) - 1) * DAY + hours * HOUR;
    const today = new Date(now).toLocaleDateString('sv', { timeZone }).slice(5);
    const isFrozen = freezes.some(({ from, until }) =>
      from <= until ? from <= today && today <= until : from <= today || today <= until,
    );
    const { calendar } = compile({ timeZone, freezes });
    const isOpen = (calendar.periodAt(now)?.start ?? Infinity) <= now;
    expect([!isOpen, calendar.freezeAt(now) !== undefined]).toEqual([isFrozen, isFrozen]);
  };
  fc.assert(fc.property(freezes, zones, times, property), { seed: 1, numRuns: 500 });
});

it('names a yearly freeze with its present dates and its reason, on one line', () => {
  const { calendar } = compile({ freezes: [{ from: '12-20', until: '01-03', reason: 'Year-end\nclose\n' }] });
  const terms = freezeTerms(calendar.freezeAt(Date.parse('2027-01-02')));
  expect(terms).toBe('from 2026-12-20 until 2027-01-03 (Year-end close)');
});

it.each([
  { from: '12-20', until: '2027-01-03', want: 'until give both dates a year' },
  { from: '20-12', until: '01-03', want: 'from "20-12" is not a date' },
  { from: '02-01', until: '02-30', want: 'until "02-30" is not a date' },
])('refuses $from to $until', ({ want, ...freeze }) => {
  const { calendar, faults } = compile({ freezes: [freeze] });
  expect(calendar).toBeUndefined();
  expect(faults.map(({ path, message }) => `${path} ${message}`)).toEqual([expect.stringContaining(want)]);
});
