import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { schedule } from '../../api/schedule.js';
import { compileSchedule } from '../../decisions/calendar/calendar.js';
import { findZone } from '../../decisions/calendar/zone.js';
import { periodData, periodsFrom } from '../../insight/windows.js';
import { UserError } from '../../utils/errors.js';
import { plainText } from '../terminal/layout.js';
import { parseStart, periodTable } from './periods.js';

const berlin = findZone('Europe/Berlin')!;
const periods = (spec: object, from: string, count: number) =>
  periodsFrom(compileSchedule(schedule.parse({ timeZone: berlin.name, ...spec })).calendar!, Date.parse(from), count);

it('cuts the first period to begin no earlier than asked', () => {
  expect(periods({ windows: [{ start: '22:00', end: '04:00' }] }, '2026-03-28T01:30:00Z', 2).map(periodData)).toEqual([
    { start: '2026-03-28T01:30:00Z', end: '2026-03-28T03:00:00Z' },
    { start: '2026-03-28T21:00:00Z', end: '2026-03-29T02:00:00Z' },
  ]);
});

it('stops at a period that never ends, and shows wall times with their offsets', () => {
  const found = periods({ freezes: [{ from: '2026-03-29', until: '2026-03-29' }] }, '2026-03-28T12:00:00Z', 5);
  expect(found.map(periodData).at(-1)).toEqual({ start: '2026-03-29T22:00:00Z', end: null });
  expect(plainText(periodTable(found, berlin, false)).split('\n')).toEqual([
    'OPENS (Europe/Berlin)        CLOSES                       LASTS',
    'Sat 2026-03-28 13:00 +01:00  Sun 2026-03-29 00:00 +01:00  11h',
    'Mon 2026-03-30 00:00 +02:00  never                        -',
  ]);
});

it.each([
  ['2026-07-01T09:00:00Z', '2026-07-01T09:00:00.000Z'],
  ['2026-07-01T09:00:00.250-05:30', '2026-07-01T14:30:00.250Z'],
  ['2026-07-01 09:00 +0100', '2026-07-01T08:00:00.000Z'],
  ['2026-07-01T09:00', '2026-07-01T07:00:00.000Z'],
  ['2026-07-01', '2026-06-30T22:00:00.000Z'],
])('reads --from %s', (text, want) => {
  expect(new Date(parseStart(text, berlin)).toISOString()).toBe(want);
});

it.each(['', 'tomorrow', '01/02/2026', '2026-02-30', '2026-01-01T25:00Z', '2026-01-01T00:00+99'])(
  'refuses --from "%s"',
  (text) => {
    expect(() => parseStart(text, berlin)).toThrow('is not a time such as');
  },
);

it('gives a time or its own error for any --from', () => {
  const rest = fc.string({ unit: fc.constantFrom(...'0129:+-.Z ') });
  const holds = (text: string) => {
    try {
      return Number.isInteger(parseStart(text, berlin));
    } catch (error) {
      return error instanceof UserError;
    }
  };
  fc.assert(
    fc.property(
      fc.oneof(
        fc.string(),
        rest.map((text) => `2026-03-29T${text}`),
      ),
      holds,
    ),
    { seed: 1, numRuns: 500 },
  );
});
