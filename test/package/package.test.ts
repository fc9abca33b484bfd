import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, it } from '@jest/globals';
import { outputOf } from '../../src/lab/programs.js';
import { projectPath } from '../../src/lab/project.js';

const dir = mkdtempSync(join(tmpdir(), 'rekindle-package-'));
afterAll(() => rmSync(dir, { recursive: true, force: true }));

// As in a user's shell: `npm run` has put the checkout's own programs on PATH.
const PATH = process.env.PATH?.split(':').filter((folder) => !folder.includes('node_modules'));
const env = { ...process.env, PATH: PATH?.join(':') };

async function packed() {
  const [{ filename }] = JSON.parse(
    await outputOf('npm', ['pack', '--json', `--pack-destination=${dir}`], { cwd: projectPath(), env }),
  );
  return join(dir, filename);
}

it.concurrent.each([
  { source: 'pack', spec: packed },
  // This installs the last commit, not the work tree.
  { source: 'git', spec: async () => `git+${pathToFileURL(projectPath()).href}` },
])('holds only what users need, and runs the demo, when installed from $source', async ({ source, spec }) => {
  const cwd = join(dir, source);
  mkdirSync(cwd);

  await outputOf('npm', ['install', '--prefix=.', '--no-audit', '--no-fund', await spec()], { cwd, env });

  const modules = join(cwd, 'node_modules');
  expect(readdirSync(modules).filter((name) => !name.startsWith('.'))).toEqual(['rekindle']);
  const contents = readdirSync(join(modules, 'rekindle')).filter((name) => name !== 'README.md');
  expect(contents).toEqual(['LICENSE', 'charts', 'config', 'dist', 'package.json']);
  expect(readFileSync(join(modules, 'rekindle/dist/THIRD-PARTY-NOTICES.txt'), 'utf8')).toContain('\nzod ');
  // It exits with 0 only if all that it shows has happened.
  await outputOf(join(modules, '.bin/rekindle'), ['demo'], { cwd, env });
});
