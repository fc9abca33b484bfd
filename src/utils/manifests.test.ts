import { expect, it, jest } from '@jest/globals';
import fc from 'fast-check';
import YAML from 'yaml';
import { ManifestError, parseManifests } from './manifests.js';

const values = (text: string) => parseManifests(text, 'f').map(({ value }) => value);

const TEXT = 'kind: A\nspec:\n  text: |\n    ⏳ one\n    two\n  last: 1\n';

it('reads scalars as kubectl does', () => {
  expect(values('[yes, Off, "no", 22:00, 2026-12-20, 0644, 1.5, e5, ., ~]')).toEqual([
    [true, false, 'no', '22:00', '2026-12-20', 420, 1.5, 'e5', '.', null],
  ]);
  expect(values('a: &base {b: 1}\nc: {<<: *base, d: 2}')).toEqual([{ a: { b: 1 }, c: { b: 1, d: 2 } }]);
  expect(values('{\n\t"a": [\n\t\t1\n\t]\n}')).toEqual([{ a: [1] }]);
});

it('finds the lines of fields across documents and Lists', () => {
  const lines = [
    'a: 1',
    '---',
    'kind: List',
    'items:',
    '- kind: A',
    '- kind: B',
    '  spec:',
    '    labels:',
    '      a: x',
    '      a.b/c: y',
    '    days:',
    '    - mon',
    '    - tue',
  ];
  const [, first, second] = parseManifests(lines.join('\n'), 'f');
  expect(first.lineOf()).toBe(5);
  const paths = [
    'spec.labels.a',
    'spec.labels.a.b/c',
    'spec.labels["a.b/c"]',
    'spec.days[1]',
    'spec.absent.x',
    'other',
  ];
  expect(paths.map((path) => second.lineOf(path))).toEqual([9, 10, 10, 13, 7, 6]);
});

const laughs = [
  'a0: &a0 [x]',
  ...Array.from({ length: 12 }, (_, i) => `a${i + 1}: &a${i + 1} [${`*a${i},`.repeat(9)}]`),
];

it.each([
  { text: 'a: 1\n\tb: 2', want: /^f:\d: it is not valid YAML/ },
  { text: '```yaml\na: 1\n```', want: /^f:1: .*Markdown code fence/ },
  { text: 'a: 1\nb:\u00a02\nc: 3', want: /^f:2: .*non-breaking space/ },
  { text: '  ```yaml\n  a: 1\n  ```', want: /^f:1: .*Markdown code fence/ },
  { text: 'spec:\n\u00a0\u00a0paused: true', want: /^f:2: .*non-breaking space/ },
  { text: 'a: 1\nb: 2\na: 3', want: 'f:3: the key "a" appears twice' },
  { text: 'a: 1\nb: {{ .Values.b }}', want: /^f:2: .*render it first/ },
  { text: '['.repeat(1e6), want: 'f:1: it is nested more than 100 deep' },
  { text: '- '.repeat(1e6), want: 'f:1: it is nested more than 100 deep' },
  { text: '&a [*a]', want: 'f:1: it is nested more than 100 deep' },
  { text: '&a {<<: *a}', want: /^f:1: / },
  { text: `[&a x${', *a'.repeat(1001)}]`, want: 'f:1: it has more than 1000 aliases' },
  { text: laughs.join('\n'), want: /^f:1: .*alias/ },
  { text: 'a: *nowhere', want: /^f:1: .*nowhere/ },
])('refuses with $want', ({ text, want }) => {
  expect(() => values(text)).toThrow(want);
});

it('gives manifests or its own error for any text', () => {
  const piece = fc.constantFrom(
    ...'[]{}:,-?|>"\'#&*!%\n\t a1',
    ': ',
    '- ',
    '\n  ',
    '---\n',
    '<<',
    '&a ',
    '*a',
    '!!set ',
  );
  const soup = fc.string({ unit: piece, size: 'medium' });
  const mutated = fc
    .tuple(fc.nat(TEXT.length), piece)
    .map(([at, text]) => TEXT.slice(0, at) + text + TEXT.slice(at + 1));
  const holds = (text: string) => {
    try {
      return parseManifests(text, 'f').every((manifest) => manifest.lineOf('a[0].a') >= 1);
    } catch (error) {
      return error instanceof ManifestError && error.line !== undefined;
    }
  };
  fc.assert(fc.property(fc.oneof(soup, mutated, fc.string({ unit: 'binary' })), holds), { seed: 1, numRuns: 1000 });
});

it('finds the line of each of very many keys without going through them all', () => {
  const keys = Array.from({ length: 500 }, (_, i) => `k${i}`);
  const [manifest] = parseManifests(keys.map((key) => `${key}: 1\n`).join(''), 'f');
  const lookAtKey = jest.spyOn(YAML, 'isScalar');
  expect(keys.filter((key, i) => manifest.lineOf(key) !== i + 1)).toEqual([]);
  expect(lookAtKey.mock.calls.length).toBe(keys.length);
  lookAtKey.mockRestore();
});
