import { expect, it } from '@jest/globals';
import { parseManifests } from '../utils/manifests.js';
import { formatData, painter } from './output.js';

it('colours only on a terminal, and not with NO_COLOR', () => {
  const others = [
    painter({}, {}),
    painter({ isTTY: true }, { NO_COLOR: '1' }),
    painter({ isTTY: true }, { TERM: 'dumb' }),
  ];
  expect(others.map((paint) => paint('red', 'a'))).toEqual(['a', 'a', 'a']);
});

it.each(['json', 'yaml'] as const)('writes %s that reads back the same, with controls escaped', async (format) => {
  const value = {
    texts: ['on', 'no', '22:00', '2026-12-20', '010', '0o17', '1e3', 'a\x1b\x9b\u202e', 'two\nlines\x85'],
  };
  const text = await formatData(value, format);
  expect(text.replaceAll('\n', '')).toMatch(/^[ -~]+$/);
  expect(parseManifests(text, 'f')[0].value).toEqual(value);
});
