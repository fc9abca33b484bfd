import { expect, it } from '@jest/globals';
import { redact, showOutput } from './redaction.js';

const SECRET = `Zq'x"W &/é9`;

it.each([
  { name: 'as it is', form: SECRET },
  { name: 'in JSON', form: JSON.stringify(SECRET) },
  { name: 'in a URL', form: 'Zq%27x%22W%20%26%2F%C3%A99' },
  { name: 'in XML', form: `Zq'x&quot;W &amp;/é9` },
  { name: "in Python's quotes", form: `'Zq\\'x"W &/é9'` },
  { name: "in a shell's quotes", form: `'Zq'"'"'x"W &/é9'` },
])('masks a secret $name', ({ form }) => {
  expect(redact(`password ${form} refused`, [SECRET])).toMatch(/^password .?\[redacted].? refused$/);
});

it.each(['a', 'ab', 'abc'])('masks it in the Basic login of the user %s', (user) => {
  expect(redact(Buffer.from(`${user}:${SECRET}`).toString('base64'), [SECRET])).toContain('[redacted]');
});

it('masks secrets that overlap', () => {
  expect(redact('<abcdef>', ['abcd', 'cdef'])).toBe('<[redacted]>');
});

it('shows the end of long output on one line, with no part of a secret at the cut', () => {
  const shown = showOutput(`${SECRET}\n`.repeat(500) + '\x1b[31mFailed', [SECRET]);
  expect(shown).toMatch(/^….{600}$/);
  expect(shown).not.toMatch(/Zq|é9|\p{Cc}/u);
  expect(shown).toMatch(/Failed$/);
});
