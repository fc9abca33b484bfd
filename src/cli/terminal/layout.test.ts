import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { roughly } from '../../insight/wording.js';
import { paragraph, plainText, table } from './layout.js';

const rows = [
  ['NODE', 'DETAIL'],
  ['a', ['the first reason is a rather long one indeed', 'the second']],
];

it('wraps the last column in place', () => {
  expect(plainText(table(rows, 40)).split('\n')).toEqual([
    'NODE  DETAIL',
    'a     the first reason is a rather long',
    '      one indeed',
    '      the second',
  ]);
});

it('keeps a row on one line when the width is infinite', () => {
  expect(plainText(table(rows, Infinity)).split('\n')[1]).toBe(`a     ${rows[1][1][0]}; the second`);
});

it('puts the last column below a row that leaves it no room', () => {
  const name = 'ip-10-0-123-45.eu-central-1.compute.internal';
  expect(plainText(table([[name, 'waits for the next window']], 60))).toBe(`${name}  \n    waits for the next window`);
});

it('keeps control characters out of a table', () => {
  const cells = [
    ['a\x1b[2J', 'x'],
    ['longer-name', 'y'],
  ];
  expect(plainText(table(cells, Infinity))).toBe('a [2J        x\nlonger-name  y');
});

it('wraps any text within the width and loses no word', () => {
  const words = fc.array(fc.stringMatching(/^[a-z]{1,12}$/), { minLength: 1 });
  const holds = (list: string[], width: number) => {
    const lines = plainText(paragraph(list.join(' '), width, '- ')).split('\n');
    expect(lines.filter((line) => line.length > width)).toEqual([]);
    expect(lines.flatMap((line) => line.slice(2).split(' '))).toEqual(list);
  };
  fc.assert(fc.property(words, fc.integer({ min: 14, max: 80 }), holds), { seed: 1 });
});

it.each([
  [-5, '0s'],
  [59, '59s'],
  [200, '3m20s'],
  [750, '12m'],
  [3600, '1h'],
  [190_800, '2d5h'],
])('words %d seconds as %s', (seconds, text) => {
  expect(roughly(seconds * 1000)).toBe(text);
});
