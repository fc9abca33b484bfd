import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { scanTree, treeChanges } from './tree.js';

let folder;
const at = (path) => join(folder, 'tree', path);
const scan = (options) => scanTree(at(''), { maxEntries: 100, now: Date.now() + 60_000, ...options });
const described = (before, after) =>
  treeChanges(before, after, '').map(({ change, name, detail }) => [change, name, detail].join(' ').trim());

beforeEach(() => {
  folder = fs.mkdtempSync(join(tmpdir(), 'rekindle-'));
  fs.mkdirSync(at('d'), { recursive: true, mode: 0o755 });
  fs.writeFileSync(at('d/a'), 'one', { mode: 0o644 });
  fs.mkdirSync(at('../outside'));
  fs.symlinkSync('../outside', at('link'));
});
afterEach(() => fs.rmSync(folder, { recursive: true }));

it.each([
  { name: 'a touch', edit: () => fs.utimesSync(at('d/a'), 1, 1), want: [] },
  { name: 'what a link leads to', edit: () => fs.writeFileSync(at('../outside/x'), ''), want: [] },
  { name: 'content', edit: () => fs.writeFileSync(at('d/a'), 'two'), want: ['Modified /d/a content'] },
  { name: 'a setuid bit', edit: () => fs.chmodSync(at('d/a'), 0o4644), want: ['Modified /d/a mode'] },
  { name: "a folder's mode", edit: () => fs.chmodSync(at('d'), 0o711), want: ['Modified /d mode'] },
  { name: 'a hidden file in a new folder', edit: () => fs.cpSync(at('d/a'), at('e/f/.g')), want: ['Added /e/f/.g'] },
  { name: 'an empty folder', edit: () => fs.mkdirSync(at('e')), want: ['Added /e'] },
  { name: 'a folder that goes', edit: () => fs.rmSync(at('d'), { recursive: true }), want: ['Removed /d/a'] },
  { name: 'a pipe', edit: () => execFileSync('mkfifo', [at('pipe')]), want: ['Added /pipe'] },
  { name: 'a loop of links', edit: () => fs.symlinkSync('.', at('d/loop')), want: ['Added /d/loop'] },
  {
    name: "a link's target",
    edit: () => (fs.unlinkSync(at('link')), fs.symlinkSync('/none', at('link'))),
    want: ['Modified /link target'],
  },
  {
    name: 'a link for a file',
    edit: () => (fs.rmSync(at('d/a')), fs.symlinkSync('x', at('d/a'))),
    want: ['Modified /d/a file to link'],
  },
  {
    name: 'names in any encoding',
    edit: () =>
      [[0xe9], [0xe8], [0xc3, 0xa9]].forEach((name) =>
        fs.writeFileSync(Buffer.from([...Buffer.from(at('d/')), ...name]), ''),
      ),
    want: ['Added /d/é', 'Added /d/\ufffd', 'Added /d/\ufffd'],
  },
])('$name', async ({ edit, want }) => {
  const before = await scan();
  edit();
  expect(described(before, await scan())).toEqual(want);
});

it('records and compares owners', async () => {
  const before = await scan();
  expect(before.get('/d/a').owner).toBe(`${process.getuid()}:${process.getgid()}`);
  const after = new Map(before).set('/d/a', { ...before.get('/d/a'), owner: '7:7' });
  expect(described(before, after)).toEqual(['Modified /d/a owner']);
});

it('reads a file again only if it has changed, or was too fresh to tell', async () => {
  const contentAfter = async (first) => {
    const earlier = new Map(first).set('/d/a', { ...first.get('/d/a'), content: 'not read' });
    return (await scan({ earlier })).get('/d/a').content;
  };
  const settled = await scan();
  expect(await contentAfter(settled)).toBe('not read');
  expect(await contentAfter(await scan({ now: fs.statSync(at('d/a')).ctimeMs }))).not.toBe('not read');
  fs.appendFileSync(at('d/a'), '!');
  expect(await contentAfter(settled)).not.toBe('not read');
});

it('refuses a tree past its limit, and can be stopped within a large file', async () => {
  await expect(scan({ maxEntries: 3 })).rejects.toThrow('it holds more than 3 files and folders');
  fs.truncateSync(at('d/a'), 2 ** 36);
  await expect(scan({ checkpoint: () => AbortSignal.abort('stopped').throwIfAborted() })).rejects.toBe('stopped');
});
