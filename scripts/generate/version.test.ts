import { readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { projectPath } from '../../src/lab/project.js';
import { withVersion } from './version.js';

const read = (path: string) => readFileSync(projectPath(path), 'utf8');

it("changes our own version, and no library's", () => {
  const { version } = JSON.parse(read('package.json'));
  const files = withVersion('99.0.0-rc.1', read);
  expect(files.map(([, text]) => text.split('99.0.0-rc.1').length - 1)).toEqual([2, 2, 1, 1]);
  for (const [path, text] of files) expect(text.replaceAll('99.0.0-rc.1', version)).toBe(read(path));
});

it('fails if a file no longer names the version', () => {
  expect(() => withVersion('1.0.0', () => '')).toThrow('no longer names the version');
});
