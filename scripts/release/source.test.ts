import { mkdirSync, mkdtempSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { installer } from '../../src/lab/install/progress.js';
import { commitAll } from '../../test/rigs/nodes/releases.js';
import { cleanCommit, linkLibraries } from './source.js';

let dir: string;
beforeEach(() => void (dir = mkdtempSync(join(tmpdir(), 'rekindle-source-'))));
afterEach(() => rmSync(dir, { recursive: true, force: true }));

function write(path: string, contents: object) {
  mkdirSync(join(dir, path, '..'), { recursive: true });
  writeFileSync(join(dir, path), JSON.stringify(contents));
}

it('needs a git checkout with no new file, even if git is set to hide those', async () => {
  const hiding = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'status.showUntrackedFiles', GIT_CONFIG_VALUE_0: 'no' };
  const context = installer({ env: { PATH: process.env.PATH, GIT_CEILING_DIRECTORIES: tmpdir(), ...hiding } });
  await expect(cleanCommit(dir, context)).rejects.toThrow('a release is made from a git checkout');
  write('old', {});
  await commitAll(dir);
  expect(await cleanCommit(dir, context)).toMatch(/^[0-9a-f]{40}$/);
  write('new', {});
  await expect(cleanCommit(dir, context)).rejects.toThrow('Commit or remove them:\n?? new');
});

it('uses only the libraries of the lockfile', async () => {
  const lock = (version: string) => ({ 'node_modules/zod': { version } });
  const link = () => linkLibraries(dir, join(dir, 'source'));
  write('source/package-lock.json', {
    packages: { '': {}, 'node_modules/mac': { version: '1', optional: true }, ...lock('2') },
  });
  await expect(link()).rejects.toThrow('Run: npm ci');
  write('node_modules/.package-lock.json', { packages: lock('1') });
  await expect(link()).rejects.toThrow('node_modules/zod is not the version in package-lock.json');
  write('node_modules/.package-lock.json', { packages: lock('2') });
  await link();
  expect(readlinkSync(join(dir, 'source/node_modules'))).toBe(join(dir, 'node_modules'));
});
