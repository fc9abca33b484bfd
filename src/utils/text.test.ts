import { expect, it } from '@jest/globals';
import { printable, shortList, truncate } from './text.js';

it('truncates to the length, and never through a character', () => {
  expect([truncate('abcd', 4), truncate('abcde', 4), truncate('ab🔥de', 4)]).toEqual(['abcd', 'abc…', 'ab…']);
});

it('makes one line that cannot steer a terminal', () => {
  expect(printable('\u001b[2Ja\r\nb\u202ec\u009bd\n')).toBe('[2Ja b c d');
});

it('sorts and shortens a list', () => {
  expect([shortList([]), shortList('cba'), shortList('edcba')]).toEqual(['', 'a, b, c', 'a, b, c and 2 more']);
});
