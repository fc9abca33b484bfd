import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { fromLabelSelector, labelKeyProblem, labelValueProblem, matches, parseSelector } from './selector.js';

const labels = { app: 'batch', 'example.com/tier': '3', empty: '' };

it.each([
  { text: '', want: true },
  { text: 'app=batch', want: true },
  { text: 'app == batch, empty=', want: true },
  { text: 'app=Batch', want: false },
  { text: 'app!=batch', want: false },
  { text: 'phase!=idle', want: true },
  { text: 'app in (web, batch),phase notin (idle)', want: true },
  { text: 'app notin (batch)', want: false },
  { text: 'empty in ()', want: true },
  { text: 'app,!phase', want: true },
  { text: '!empty', want: false },
  { text: 'constructor', want: false },
  { text: 'example.com/tier>2,example.com/tier<4', want: true },
  { text: 'example.com/tier>3', want: false },
  { text: 'app<9', want: false },
])('"$text" gives $want', ({ text, want }) => {
  expect(matches(parseSelector(text).selector!, labels)).toBe(want);
});

it('matches an object that has no labels', () => {
  expect(matches(parseSelector('!app,tier!=3').selector!, undefined)).toBe(true);
  expect(matches(parseSelector('app').selector!, undefined)).toBe(false);
});

it.each([
  { text: 'app=a,', want: 'expected a label key, found the end' },
  { text: 'app: batch', want: 'expected =, !=, in or notin after "app:", found "batch"' },
  { text: 'app in a', want: 'expected "(", found "a"' },
  { text: 'app in (a b)', want: 'expected "," or ")", found "b"' },
  { text: '!app=a', want: 'expected "," or the end, found "="' },
  { text: 'app=a*', want: '"a*" is not a label value' },
  { text: 'app>x', want: 'only with a whole number' },
  { text: 'a,'.repeat(1e6), want: 'is longer than' },
])('refuses with: $want', ({ text, want }) => {
  expect(parseSelector(text)).toEqual({ problem: expect.stringContaining(want) });
});

it('reads the structured form', () => {
  const selects = (spec) => matches(fromLabelSelector(spec).selector!, labels);
  expect(selects(undefined)).toBe(true);
  expect(selects({ matchLabels: { app: 'batch' }, matchExpressions: [{ key: 'empty', operator: 'Exists' }] })).toBe(
    true,
  );
  expect(selects({ matchLabels: { app: 'batch' }, matchExpressions: [{ key: 'x', operator: 'Exists' }] })).toBe(false);
});

it.each([
  { expression: { key: 'a', operator: 'NotIn' }, want: 'NotIn on "a" needs at least one value' },
  { expression: { key: 'a', operator: 'Exists', values: ['b'] }, want: 'Exists on "a" takes no values' },
])('refuses $want', ({ expression, want }) => {
  expect(fromLabelSelector({ matchExpressions: [expression] })).toEqual({ problem: want });
});

it('checks keys and values at their limits', () => {
  const keys = ['a', 'A.b_c-d', `${'p'.repeat(253)}/${'n'.repeat(63)}`];
  expect(keys.filter(labelKeyProblem)).toEqual([]);
  const badKeys = ['', 'a/', '/a', 'a/b/c', 'A/b', 'a..b/c', 'a\n', 'n'.repeat(64), `${'p'.repeat(254)}/n`];
  expect(badKeys.filter(labelKeyProblem)).toEqual(badKeys);
  expect(['', 'v'.repeat(63), 'v'.repeat(64), 'a/b'].filter(labelValueProblem)).toEqual(['v'.repeat(64), 'a/b']);
});

it('gives a selector or a short, printable problem for any text', () => {
  const soup = fc.string({ unit: fc.constantFrom(...'ab1=!(),<> /\0\x1b', ' in ', 'notin'), size: 'medium' });
  const holds = (text: string) => {
    const { selector, problem } = parseSelector(text);
    return selector ? typeof matches(selector, labels) === 'boolean' : /^\P{Cc}{1,400}$/u.test(problem!);
  };
  fc.assert(fc.property(fc.oneof(soup, fc.string({ unit: 'binary', size: 'large' })), holds), {
    seed: 1,
    numRuns: 500,
  });
});
