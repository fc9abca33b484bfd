import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { schedule } from '../../api/schedule.js';
import { compileSchedule } from './calendar.js';

// The oracle shares nothing with the calendar. It reads a wall clock through Intl, minute by minute, and never turns
// a wall time into an instant. All times here are whole minutes.

const DAY = 1440;
const FIRST = Date.UTC(2025, 11, 29) / 60_000;
const MARGIN = 3 * DAY;
const LENGTH = 365 * DAY + 2 * MARGIN;
const { floor, ceil, max, min } = Math;

function wallClock(timeZone: string) {
  const format = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  const read = (minute: number) =>
    Date.parse(`${format.format((FIRST + minute) * 60_000).replace(' ', 'T')}Z`) / 60_000;
  const shown = new Int32Array(LENGTH);
  for (let day = 0; day < LENGTH; day += DAY) {
    const start = read(day);
    const steady = read(day + DAY) - start === DAY;
    for (let i = 0; i < DAY; i++) shown[day + i] = steady ? start + i : read(day + i);
  }
  // A window has begun once the clock has ever reached its start, and lasts while the clock will yet show its end or
  // an earlier time.
  const [highestSoFar, lowestToCome] = [shown.slice(), shown.slice()];
  for (let i = 1; i < LENGTH; i++) highestSoFar[i] = max(highestSoFar[i - 1], shown[i]);
  for (let i = LENGTH - 2; i >= 0; i--) lowestToCome[i] = min(lowestToCome[i + 1], shown[i]);
  const jumps = [];
  for (let i = 1; i < LENGTH; i++) if (shown[i] - shown[i - 1] !== 1) jumps.push(i);
  return { highestSoFar, lowestToCome, jumps, shown };
}

function startsOn({ days, weeks }, day: number) {
  const date = new Date(day * 86_400_000);
  const monthLength = new Date(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1, 0)).getUTCDate();
  const [fromStart, fromEnd] = [ceil(date.getUTCDate() / 7), -ceil((monthLength + 1 - date.getUTCDate()) / 7)];
  return days.includes((day + 4) % 7) && (!weeks || weeks.includes(fromStart) || weeks.includes(fromEnd));
}

function oracle({ highestSoFar, lowestToCome }, windows, freezes) {
  const open = new Uint8Array(LENGTH);
  for (let day = floor(FIRST / DAY); day < (FIRST + LENGTH) / DAY; day++) {
    const near = day * DAY - FIRST;
    for (const { start, end } of windows.filter((window) => startsOn(window, day))) {
      const [from, to] = [day * DAY + start, day * DAY + end + (end > start ? 0 : DAY)];
      for (let i = max(0, near - DAY); i < min(LENGTH, near + 3 * DAY); i++) {
        if (highestSoFar[i] >= from && (lowestToCome[i] < to || lowestToCome[i + 1] === to)) open[i] = 1;
      }
    }
  }
  for (const { from, length } of freezes) {
    for (let i = 0; i < LENGTH; i++)
      if (highestSoFar[i] >= from * DAY && highestSoFar[i] < (from + length) * DAY) open[i] = 0;
  }
  const periods = [];
  for (let i = MARGIN; i < LENGTH - MARGIN; i++) {
    if (open[i] && periods.at(-1)?.[1] === i) periods.at(-1)[1]++;
    else if (open[i]) periods.push([i, i + 1]);
  }
  return periods;
}

function compile(timeZone: string, windows, freezes) {
  const time = (minute: number) => `${floor(minute / 60)}:${`${minute % 60}`.padStart(2, '0')}`;
  const date = (day: number) => new Date(day * 86_400_000).toISOString().slice(0, 10);
  const spec = {
    timeZone,
    windows: windows.map(({ days, weeks, start, end }) => ({
      days: days.map(String),
      weeks,
      start: time(start),
      end: time(end),
    })),
    freezes: freezes.map(({ from, length }) => ({ from: date(from), until: date(from + length - 1) })),
  };
  return compileSchedule(schedule.parse(spec)).calendar!;
}

function periodFrom(calendar, minute: number) {
  const period = calendar.periodAt((FIRST + minute) * 60_000);
  const [start, end] = [period.start / 60_000 - FIRST, period.end / 60_000 - FIRST];
  return start < LENGTH - MARGIN ? [max(start, MARGIN), min(end, LENGTH - MARGIN)] : undefined;
}

it.each([
  { zone: 'Europe/Berlin', why: 'an hour skipped and repeated' },
  { zone: 'America/Santiago', why: 'changes at midnight' },
  { zone: 'America/Havana', why: 'a repeated midnight' },
  { zone: 'Australia/Lord_Howe', why: 'changes of half an hour' },
  { zone: 'Pacific/Chatham', why: 'changes at a quarter to the hour, far east' },
  { zone: 'Antarctica/Troll', why: 'changes of two hours' },
  { zone: 'Africa/Casablanca', why: 'two changes within weeks' },
])('agrees with the oracle for a year in $zone: $why', ({ zone }) => {
  const clock = wallClock(zone);
  expect(clock.jumps.length).toBeGreaterThanOrEqual(2);
  const jump = fc.constantFrom(...clock.jumps).map((i) => clock.shown[i]);
  const nearJump = fc.tuple(jump, fc.integer({ min: -6, max: 6 })).map(([wall, steps]) => (wall + steps * 15) % DAY);
  const time = fc.oneof({ arbitrary: nearJump, weight: 3 }, fc.nat(DAY - 1));
  const week = [0, 1, 2, 3, 4, 5, 6];
  const window = fc.record({
    days: fc.oneof(fc.constant([0, 6]), fc.subarray(week, { minLength: 1 })),
    weeks: fc.oneof(fc.constant(undefined), fc.subarray([1, 2, 3, 4, 5, -1], { minLength: 1 })),
    start: time,
    end: fc.oneof({ arbitrary: time, weight: 5 }, fc.constant(DAY)),
  });
  const anyDay = fc.nat(365).map((day) => FIRST / DAY + day);
  const dayOfJump = fc.tuple(jump, fc.nat(2)).map(([wall, before]) => floor(wall / DAY) - before);
  const freeze = fc.record({ from: fc.oneof(anyDay, dayOfJump), length: fc.constantFrom(1, 2, 20) });
  const property = fc.property(
    fc.array(window, { minLength: 1, maxLength: 3 }),
    fc.array(freeze, { maxLength: 2 }),
    fc.array(fc.integer({ min: MARGIN, max: LENGTH - MARGIN - 1 }), { minLength: 5, maxLength: 5 }),
    (windows, freezes, probes) => {
      const want = oracle(clock, windows, freezes);
      const calendar = compile(zone, windows, freezes);
      const found = [];
      for (let from = MARGIN, next; from < LENGTH - MARGIN && (next = periodFrom(calendar, from)); from = next[1])
        found.push(next);
      expect(found).toEqual(want);
      for (const probe of [...probes, ...clock.jumps]) {
        expect(periodFrom(calendar, probe)).toEqual(want.find(([, end]) => end > probe));
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 10 });
});
