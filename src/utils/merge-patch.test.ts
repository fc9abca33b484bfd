import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { applyMergePatch } from '../../test/support/object-store.js';
import { mergePatch, sameJson } from './merge-patch.js';

it.each([
  { name: 'another key order', before: { a: 1, b: 2 }, after: { b: 2, a: 1 }, want: undefined },
  { name: 'empty members', before: { a: {} }, after: { a: { b: null }, c: undefined, d: null }, want: undefined },
  { name: 'a removal', before: { a: { b: 1, c: 2 } }, after: { a: { c: 2 } }, want: { a: { b: null } } },
  { name: 'a list, whole', before: { a: [1, 2] }, after: { a: [1, 3] }, want: { a: [1, 3] } },
  { name: 'falsy values', before: {}, after: { a: 0, b: '', c: false }, want: { a: 0, b: '', c: false } },
  { name: 'a built-in name', before: { a: {} }, after: { a: { valueOf: 'x' } }, want: { a: { valueOf: 'x' } } },
])('patches $name', ({ before, after, want }) => {
  expect(mergePatch(before, after)).toEqual(want);
});

it('turns any object into any other', () => {
  const key = fc.constantFrom('a', 'b', 'constructor', '__proto__');
  const record = (value) => fc.array(fc.tuple(key, value), { maxLength: 3 }).map(Object.fromEntries);
  const leaf = fc.constantFrom(0, 1, '', [], [1]);
  const objects = record(fc.oneof(leaf, record(fc.oneof(leaf, record(leaf)))));
  const sorted = (_key, value) =>
    typeof value === 'object' && !Array.isArray(value) ? Object.fromEntries(Object.entries(value).sort(byKey)) : value;
  const byKey = ([a], [b]) => a.localeCompare(b);
  const canonical = (value) => JSON.stringify(value, sorted);
  const holds = (before, after) => {
    expect(canonical(applyMergePatch(before, mergePatch(before, after) ?? {}))).toBe(canonical(after));
    expect(sameJson(before, after)).toBe(canonical(before) === canonical(after));
  };
  fc.assert(fc.property(objects, objects, holds), { seed: 1, numRuns: 1000 });
});
