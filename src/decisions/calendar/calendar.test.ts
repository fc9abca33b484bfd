import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { schedule } from '../../api/schedule.js';
import { compileSchedule } from './calendar.js';

const compile = (spec: object) => compileSchedule(schedule.parse(spec));
const show = (ms: number) => (ms === Infinity ? 'ever' : new Date(ms).toISOString().slice(0, 16));

function periodAt(spec: object, now: string) {
  const period = compile(spec).calendar!.periodAt(Date.parse(`${now}Z`));
  return period && `${show(period.start)} ${show(period.end)}`;
}

const daily = (timeZone: string, start: string, end: string) => ({ timeZone, windows: [{ start, end }] });
const weeknights = { windows: [{ days: ['mon', 'tue', 'wed', 'thu', 'fri'], start: '9pm', end: '5am' }] };
const holidays = { from: '2026-12-20', until: '2027-01-03' };

describe('periodAt, in UTC', () => {
  it.each([
    { name: 'no windows: always', spec: {}, now: '2026-01-01T00:00', want: '1970-01-01T00:00 ever' },
    {
      name: 'whole days merge for ever',
      spec: daily('Asia/Tokyo', '3', '3'),
      now: '2026-01-01T00:00',
      want: '1970-01-01T00:00 ever',
    },
    {
      name: 'open after midnight',
      spec: weeknights,
      now: '2026-01-08T00:49',
      want: '2026-01-07T21:00 2026-01-08T05:00',
    },
    { name: 'closed at noon', spec: weeknights, now: '2026-01-08T12:00', want: '2026-01-08T21:00 2026-01-09T05:00' },
    {
      name: "Friday's window reaches into Saturday",
      spec: weeknights,
      now: '2026-01-10T00:49',
      want: '2026-01-09T21:00 2026-01-10T05:00',
    },
    {
      name: 'the end is excluded, and Monday morning closed',
      spec: weeknights,
      now: '2026-01-10T05:00',
      want: '2026-01-12T21:00 2026-01-13T05:00',
    },
    {
      name: 'touching windows merge',
      spec: { windows: [{ days: ['sat', 'sun'] }, { days: ['mon'], end: '2am' }] },
      now: '2026-01-12T01:00',
      want: '2026-01-10T00:00 2026-01-12T02:00',
    },
    {
      name: 'the last Saturday',
      spec: { windows: [{ days: ['sat'], weeks: [-1] }] },
      now: '2026-01-01T00:00',
      want: '2026-01-31T00:00 2026-02-01T00:00',
    },
    {
      name: 'a fifth Saturday is months away',
      spec: { windows: [{ days: ['sat'], weeks: [5] }] },
      now: '2026-02-01T00:00',
      want: '2026-05-30T00:00 2026-05-31T00:00',
    },
    {
      name: 'a skipped start is the jump',
      spec: daily('America/New_York', '02:00', '04:00'),
      now: '2026-03-08T00:00',
      want: '2026-03-08T07:00 2026-03-08T08:00',
    },
    {
      name: 'a skipped end is the jump',
      spec: daily('Europe/Berlin', '01:00', '02:30'),
      now: '2026-03-28T12:00',
      want: '2026-03-29T00:00 2026-03-29T01:00',
    },
    {
      name: 'a skipped window does not open',
      spec: daily('Europe/Berlin', '02:00', '03:00'),
      now: '2026-03-28T12:00',
      want: '2026-03-30T00:00 2026-03-30T01:00',
    },
    {
      name: 'repeated times: first start, last end',
      spec: daily('Europe/Berlin', '02:15', '02:45'),
      now: '2026-10-24T12:00',
      want: '2026-10-25T00:15 2026-10-25T01:45',
    },
    {
      name: 'a night of 25 hours',
      spec: daily('Europe/Berlin', '23:30', '04:00'),
      now: '2026-10-24T22:15',
      want: '2026-10-24T21:30 2026-10-25T03:00',
    },
    {
      name: 'a day that a zone left out',
      spec: daily('Pacific/Apia', '10:00', '11:00'),
      now: '2011-12-29T22:00',
      want: '2011-12-30T20:00 2011-12-30T21:00',
    },
    {
      name: 'a freeze ends a period',
      spec: { timeZone: 'Europe/Berlin', freezes: [holidays] },
      now: '2026-12-01T00:00',
      want: '1970-01-01T00:00 2026-12-19T23:00',
    },
    {
      name: 'a freeze includes its last day',
      spec: { freezes: [holidays] },
      now: '2026-12-20T00:00',
      want: '2027-01-04T00:00 ever',
    },
    {
      name: 'a window resumes when a freeze ends',
      spec: { ...daily('UTC', '22', '4'), freezes: [holidays] },
      now: '2026-12-25T00:00',
      want: '2027-01-04T00:00 2027-01-04T04:00',
    },
    {
      name: 'a freeze of years',
      spec: { ...weeknights, freezes: [{ from: '2026-01-01', until: '2099-12-31' }] },
      now: '2026-12-25T00:00',
      want: '2100-01-01T00:00 2100-01-01T05:00',
    },
    {
      name: 'a freeze without end',
      spec: { freezes: [{ from: '2026-01-01', until: '9999-12-31' }] },
      now: '2026-12-25T00:00',
      want: undefined,
    },
  ])('$name', ({ spec, now, want }) => {
    expect(periodAt(spec, now)).toBe(want);
  });
});

it('remembers an answer only while it holds, even if the clock goes back', () => {
  const { calendar } = compile(daily('UTC', '02:00', '03:00'));
  const at = (time: string) => calendar!.periodAt(Date.parse(time))!;
  const first = at('2026-01-02T01:00Z');
  expect(at('2026-01-02T02:59:59.999Z')).toBe(first);
  expect(show(at('2026-01-02T03:00Z').start)).toBe('2026-01-03T02:00');
  expect(show(at('2026-01-01T02:30Z').start)).toBe('2026-01-01T02:00');
});

it('names the freeze that ends last', () => {
  const { calendar } = compile({
    timeZone: 'Asia/Tokyo',
    freezes: [{ from: '2026-12-24', until: '2026-12-26' }, holidays],
  });
  expect(calendar!.freezeAt(Date.parse('2026-12-25T00:00Z'))).toEqual(holidays);
  expect(calendar!.freezeAt(Date.parse('2027-01-03T14:59Z'))).toEqual(holidays);
  expect(calendar!.freezeAt(Date.parse('2027-01-03T15:00Z'))).toBeUndefined();
});

it('names every fault, and gives no calendar', () => {
  const { calendar, faults } = compile({
    timeZone: 'Berlin',
    windows: [{}, { days: ['mon', 'tue-fri'], weeks: [0, 6, -2, -1], start: '24:00', end: '25:00' }],
    freezes: [
      { from: '2026-02-30', until: '1/3/2027' },
      { from: '2026-02-02', until: '2026-02-01' },
    ],
  });
  expect(calendar).toBeUndefined();
  expect(faults.map(({ path }) => path.replace('spec.schedule.', ''))).toEqual([
    'timeZone',
    ...['days[1]', 'weeks[0]', 'weeks[1]', 'weeks[2]', 'end', 'start'].map((field) => `windows[1].${field}`),
    ...['freezes[0].from', 'freezes[0].until', 'freezes[1].until'],
  ]);
});

it('takes names from the tz database, and nothing else', () => {
  const refused = (timeZone: string) => !compile({ timeZone }).calendar;
  expect(['UTC', 'US/Eastern', 'CET', 'EST', 'Etc/GMT+2', 'EST5EDT', 'europe/berlin', 'GB'].filter(refused)).toEqual(
    [],
  );
  const others = ['', '+02:00', 'CEST', 'PST', 'BST', 'IST', 'Local', '2026-01-01T00:00Z[UTC]', 'T00Z', '"UTC"'];
  expect(others.filter(refused)).toEqual(others);
});

it('refuses an empty list of days, which could mean always or never', () => {
  expect(schedule.safeParse({ windows: [{ days: [] }] }).success).toBe(false);
});

it('gives a calendar or faults for any text', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom(...'0129:- ', 'am', 'pm') }),
    fc.constantFrom('UTC', 'mon', '24:00', '0', '0000-01-01', '9999-12-31', '2026-13-01', '9'.repeat(1e5)),
  );
  const specs = fc.oneof(
    fc.record({ timeZone: text }),
    fc.record({ windows: fc.tuple(fc.record({ days: fc.tuple(text), start: text, end: text }, { requiredKeys: [] })) }),
    fc.record({ freezes: fc.tuple(fc.record({ from: text, until: text })) }),
  );
  const holds = (spec: object) => {
    const { calendar, faults } = compile(spec);
    calendar?.periodAt(Date.UTC(2026, 0));
    return calendar ? faults.length === 0 : faults.length > 0 && faults.every(({ message }) => message.length < 200);
  };
  fc.assert(fc.property(specs, holds), { seed: 1, numRuns: 1000 });
});
