import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { parsers } from 'prettier/plugins/markdown';
import { inertMarkdown, plainText } from './plain-text.js';

const message = { event: 'failure', policy: 'pool', time: '', headline: 'Node a' } as const;

it.each([
  'Node a-1.example.com rebooted & uncordoned successfully!',
  '[prod] ♻️ Rebooting node a (kernel 6.1, 100%) :recycle:',
])('leaves ordinary text alone: %s', (text) => {
  expect(inertMarkdown(text)).toBe(text);
});

it('keeps the lines of a template, but makes one line of a detail', () => {
  const text = plainText({ ...message, headline: 'Node a\r\n\nprod', detail: 'one\ntwo\u202e' }, 'title\n');
  expect(text).toBe('title\nNode a\nprod\none two');
});

it('stays within the limit of every service, without cutting a code span', () => {
  const text = plainText({ ...message, detail: '@ '.repeat(100_000) });
  expect(text).toHaveLength(1000);
  expect(inertMarkdown(text).length).toBeLessThanOrEqual(2000);
  expect(inertMarkdown(text)).toMatch(/`@\u200b` …$/);
});

it('gives a real Markdown parser nothing but text and code spans, and no mention', async () => {
  const pieces = [...'\\`*_~|<>@#$&[]()!:-+=. \n', '```', '    ', '1.', 'all', 'amp;', 'http://x.y', 'www.x.y', '<b>'];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 20 }).map((parts) => parts.join(''));
  const kindsIn = (node) => [node.type, ...(node.children ?? []).flatMap(kindsIn)];
  // This parser calls any [word] a reference, though without a definition it is shown as text.
  const harmless = ['root', 'paragraph', 'text', 'inlineCode', 'linkReference', 'imageReference', 'wikiLink'];
  const holds = async (headline: string) => {
    const inert = inertMarkdown(plainText({ ...message, headline }));
    const kinds = kindsIn(await parsers.markdown.parse(inert, {} as never));
    expect(kinds.filter((kind) => !harmless.includes(kind))).toEqual([]);
    expect(inert).not.toMatch(/[@<](?!\u200b)/);
  };
  await fc.assert(fc.asyncProperty(text, holds), { seed: 1, numRuns: 1500 });
});
