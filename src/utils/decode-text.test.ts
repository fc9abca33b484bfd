import { expect, it } from '@jest/globals';
import { decodeText } from './decode-text.js';

const text = 'name: Köln 🔥\r\n';
const utf16 = (from: string) => Buffer.from(from, 'utf16le');

it.each([
  { name: 'UTF-8', bytes: Buffer.from(text), want: text },
  { name: 'UTF-8 with a byte order mark', bytes: Buffer.from(`\ufeff${text}`), want: text },
  { name: 'UTF-16LE', bytes: utf16(`\ufeff${text}`), want: text },
  { name: 'UTF-16BE', bytes: utf16(`\ufeff${text}`).swap16(), want: text },
  { name: 'an empty file', bytes: Buffer.alloc(0), want: '' },
  { name: 'a replacement character that was saved as one', bytes: Buffer.from('K\ufffdln'), want: 'K\ufffdln' },
])('reads $name', ({ bytes, want }) => {
  expect(decodeText(bytes)).toBe(want);
});

it.each([
  { name: 'Latin-1', bytes: Buffer.from('name: Köln', 'latin1') },
  { name: 'UTF-8 that ends inside a character', bytes: Buffer.from('🔥').subarray(0, 3) },
  { name: 'UTF-16LE with no mark', bytes: utf16('name: a') },
  { name: 'UTF-16BE with no mark', bytes: utf16('name: a').swap16() },
  { name: 'UTF-16 with an odd number of bytes', bytes: utf16('\ufeffname').subarray(0, -1) },
  { name: 'UTF-16 with half a surrogate pair', bytes: utf16('\ufeffa\ud83db') },
  { name: 'UTF-32', bytes: Buffer.from([0xff, 0xfe, 0, 0, 0x61, 0, 0, 0]) },
])('refuses $name instead of guessing', ({ bytes }) => {
  expect(() => decodeText(bytes)).toThrow('save it as UTF-8');
});
