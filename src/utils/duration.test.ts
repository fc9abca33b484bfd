import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { formatDuration, parseDuration, parseGoDuration, toGoDuration } from './duration.js';

it.each(
  Object.entries({
    '0': 0,
    '0s': 0,
    '90s': 90_000,
    '1m0s': 60_000,
    '1h30m': 5_400_000,
    '30m1h': 5_400_000,
    '1.1s': 1100,
    '4.35m': 261_000,
    '.5h': 1_800_000,
    '5.s': 5000,
    '14d': 1_209_600_000,
    '1.5d': 129_600_000,
    '1d12h': 129_600_000,
    '1ms': 1,
    '1500us': 1.5,
    '1500\u00b5s': 1.5,
    '1500\u03bcs': 1.5,
    '1ns': 1e-6,
    '2562047h': 9_223_369_200_000,
  }),
)('reads %s as %d ms', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

it.each(['', '5', '-5s', '1w', '1H', ' 5s', '5s\n', '5 s', '1e3s', '.s', '1.2.3s', '1m5', '2562048h', '٥s'])(
  'refuses %j',
  (text) => {
    expect(parseDuration(text)).toBeUndefined();
  },
);

it('keeps days out of what Go must read', () => {
  expect(['1d', '1h1d', '24h'].map(parseGoDuration)).toEqual([undefined, undefined, 86_400_000]);
  expect(['1d30m', '90s', '0d'].map(toGoDuration)).toEqual(['24h30m', '90s', '0s']);
});

it('writes the shortest spelling', () => {
  expect([0, -5, 1, 2500, 5_400_000, 86_401_000].map(formatDuration).join(' ')).toBe('0s 0s 0.001s 2.5s 1h30m 24h1s');
});

it('reads back what it writes', () => {
  fc.assert(
    fc.property(fc.nat(), (ms) => parseDuration(formatDuration(ms)) === ms),
    { seed: 1, numRuns: 2000 },
  );
});

it('gives a finite time for just the texts of the grammar, whatever the input', () => {
  const pieces = fc.constantFrom('1', '0', '25', '.', 'd', 'h', 'm', 's', 'ms', 'ns', 'n', '-', ' ', 'e');
  const grammar = /^(0|((\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|s|m|h|d))+)$/;
  const holds = (text: string) => {
    const ms = parseDuration(text);
    return ms === undefined
      ? /\d{7}|\d{6}(\.\d*)?d/.test(text) || !grammar.test(text)
      : grammar.test(text) && ms >= 0 && ms < 1e13;
  };
  const texts = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: pieces, maxLength: 6 }));
  fc.assert(fc.property(texts, holds), { seed: 1, numRuns: 5000, examples: [[`${'9'.repeat(1e6)}h`]] });
});
