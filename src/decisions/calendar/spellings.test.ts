import { expect, it } from '@jest/globals';
import { formatTimeOfDay, parseTimeOfDay, parseWeekday } from './spellings.js';

it("reads kured's days", () => {
  expect(['su', 'Sun', 'SUNDAY', '0', 'we', ' thu ', '6'].map(parseWeekday)).toEqual([0, 0, 0, 0, 3, 4, 6]);
  expect(['', '7', 's', 'mon-fri', 'sat,sun'].map(parseWeekday)).toEqual(Array(5).fill(undefined));
});

it.each([
  ['4:00', '04:00'],
  ['07:00:30', '07:00:30'],
  ['9', '09:00'],
  ['24:00', '24:00'],
  ['12am', '00:00'],
  ['0am', '00:00'],
  ['12pm', '12:00'],
  ['5:00pm', '17:00'],
  ['9 AM', '09:00'],
])('reads %s as %s', (text, want) => {
  expect(formatTimeOfDay(parseTimeOfDay(text)!)).toBe(want);
});

it.each(['', '9:5', '0930', '13pm', '24:01', '22:60', '22.30'])('refuses the time "%s"', (text) => {
  expect(parseTimeOfDay(text)).toBeUndefined();
});
