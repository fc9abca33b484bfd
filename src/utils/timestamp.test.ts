import { expect, it } from '@jest/globals';
import { parseTimestamp, toMicroTimestamp, toSecondTimestamp, toTimestamp } from './timestamp.js';

const time = Date.UTC(2026, 0, 5, 1, 2, 3, 40);

it('writes each form, and never makes a deadline earlier', () => {
  expect([toTimestamp(time + 0.1), toSecondTimestamp(time), toMicroTimestamp(time)]).toEqual([
    '2026-01-05T01:02:03.041Z',
    '2026-01-05T01:02:03Z',
    '2026-01-05T01:02:03.040000Z',
  ]);
});

it.each(['2026-01-05T01:02:03.040000Z', '2026-01-05T02:02:03.040123456+01:00'])('reads %s', (text) => {
  expect(parseTimestamp(text)).toBe(time);
});

it.each([undefined, '', '1', 'node 1', '01/02/2026', '2026-13-01T00:00:00Z'])('finds no time in %j', (text) => {
  expect(parseTimestamp(text)).toBeUndefined();
});
