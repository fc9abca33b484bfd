import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import picomatch from 'picomatch';
import { globMatcher } from './glob.js';

it.each([
  {
    glob: '/etc/a.conf',
    yes: ['/etc/a.conf'],
    no: ['/etc/aXconf', '/etc/a.conf.bak', '/x/etc/a.conf', '/etc/a.conf\n'],
  },
  { glob: '/etc/*.conf', yes: ['/etc/a.conf', '/etc/.a.conf', '/etc/a\nb.conf'], no: ['/etc/d/a.conf'] },
  { glob: '/etc/d/**', yes: ['/etc/d', '/etc/d/a', '/etc/d/.e/f'], no: ['/etc/dd', '/etc/dd/a'] },
  { glob: '/etc/**/a', yes: ['/etc/a', '/etc/x/y/a'], no: ['/etc/xa'] },
  { glob: '**/*.bak', yes: ['/a.bak', '/x/y/a.bak'], no: ['/a.bak/x'] },
  { glob: '**', yes: ['/a/b', 'libc6'], no: [] },
  { glob: 'libstdc++?', yes: ['libstdc++6'], no: ['libstdc6', 'libstdc++'] },
  { glob: 'lib{ssl,crypto}[0-9]', yes: ['libssl3', 'libcrypto1'], no: ['libssl', 'libz3'] },
  { glob: '/a[!b]c', yes: ['/axc'], no: ['/abc', '/a/c'] },
  { glob: '/a[*],b', yes: ['/a*,b'], no: ['/ax,b', 'b'] },
  { glob: 'mnt-a\\x2db.mount', yes: ['mnt-a\\x2db.mount'], no: ['mnt-a-b.mount'] },
  { glob: '/é😀?', yes: ['/é😀😀'], no: ['/e😀a'] },
])('$glob', ({ glob, yes, no }) => {
  expect([...yes, ...no].filter(globMatcher([glob]))).toEqual(yes);
});

it.each(['/a[b', '/a{b', '/a}b', '/[z-a]'])('refuses %s', (glob) => {
  expect(() => globMatcher([glob])).toThrow(/never closed|has no|backwards/);
});

it('agrees with picomatch', () => {
  const pathOf = (...segments) =>
    fc.array(fc.constantFrom(...segments), { minLength: 1, maxLength: 4 }).map((parts) => `/${parts.join('/')}`);
  const globs = pathOf('a', 'b', '*', 'a*', '?b', '{a,ab}', '[ab]', '**').map((glob) => `/r${glob}/b`);
  const paths = pathOf('a', 'b', 'ab', '.b').map((path) => `/r${path}`);
  const agrees = (glob, path) => globMatcher([glob])(path) === picomatch(glob, { dot: true })(path);
  fc.assert(fc.property(globs, paths, agrees), { seed: 1, numRuns: 2000 });
});

it('answers on a name that would stall a backtracking matcher', () => {
  expect(globMatcher([`/${'*a'.repeat(100)}b`])(`/${'a'.repeat(500)}`)).toBe(false);
});

it('gives a matcher or its own error for any text', () => {
  const glob = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 512 }),
    fc.string({ unit: fc.constantFrom(...'*?[]{},!^-/\\a(') }),
  );
  const check = (text) => {
    let matcher;
    try {
      matcher = globMatcher([text]);
    } catch (error) {
      return /^a (\[|\{|\}|range)/.test(error.message);
    }
    return /[*?[{]/.test(text) ? typeof matcher(text) === 'boolean' : matcher(text);
  };
  fc.assert(fc.property(glob, check), { seed: 1, numRuns: 2000 });
});
