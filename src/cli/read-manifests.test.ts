import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { readManifests } from './read-manifests.js';

const dir = mkdtempSync(join(tmpdir(), 'rekindle-test-'));
afterAll(() => rmSync(dir, { recursive: true }));

function saved(content: string | Buffer) {
  writeFileSync(join(dir, 'f'), content);
  return readManifests(join(dir, 'f'));
}

const TEXT = 'kind: A\nspec:\n  text: |\n    ⏳ one\n    two\n  last: 1\n';

it.each([
  { name: 'a byte order mark', content: `\ufeff${TEXT}` },
  { name: 'CRLF', content: TEXT.replaceAll('\n', '\r\n') },
  { name: 'CR', content: TEXT.replaceAll('\n', '\r') },
  { name: 'UTF-16', content: Buffer.from(`\ufeff${TEXT}`, 'utf16le') },
  { name: 'big-endian UTF-16', content: Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16() },
  { name: 'empty documents', content: `${TEXT}---\n# nothing\n---\n` },
])('reads a file with $name like a clean one', async ({ content }) => {
  const manifests = await saved(content);
  expect(manifests.map(({ value }) => value)).toEqual([{ kind: 'A', spec: { text: '⏳ one\ntwo\n', last: 1 } }]);
  expect(manifests[0].lineOf('spec.last')).toBe(6);
});

it('says why a file cannot be read', async () => {
  await expect(readManifests(join(dir, 'absent'))).rejects.toThrow('absent: there is no such file');
  await expect(readManifests(dir)).rejects.toThrow('it is a folder');
  await expect(readManifests('/dev/zero')).rejects.toThrow('it is larger than 8 MiB');
  await expect(saved(Buffer.from('a: café', 'latin1'))).rejects.toThrow('save it as UTF-8');
});
