import { expect, it } from '@jest/globals';
import { decodeText } from './decode-text.js';

const text = 'name: Köln 🔥\r\n';

it.each([
  { name: 'UTF-8', encode: (from: string) => Buffer.from(from) },
  { name: 'UTF-16LE', encode: (from: string) => Buffer.from(from, 'utf16le') },
  { name: 'UTF-16BE', encode: (from: string) => Buffer.from(from, 'utf16le').swap16() },
])('reads $name with or without a byte order mark', ({ encode }) => {
  expect([text, `\ufeff${text}`, ''].map(encode).map(decodeText)).toEqual([text, text, '']);
});

it('refuses another encoding instead of guessing', () => {
  expect(() => decodeText(Buffer.from('name: Köln', 'latin1'))).toThrow('save it as UTF-8');
});
