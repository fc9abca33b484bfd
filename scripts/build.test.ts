import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { outputOf, run } from '../src/lab/programs.js';
import { projectPath } from '../src/lab/project.js';

const dir = mkdtempSync(join(tmpdir(), 'rekindle-build-'));
afterAll(() => rmSync(dir, { recursive: true, force: true }));

const dockerfile = readFileSync(projectPath('Dockerfile'), 'utf8');
const buildStage = dockerfile.split(/^FROM /m).find((stage) => / AS build\n/.test(stage))!;
const LAB_WORDS = ['REKINDLE_LAB_', 'ipmi_sim', '--audit-policy-file'];

async function labWordsAfter(command: string) {
  await outputOf('sh', ['-c', command], { cwd: dir });
  const code = readdirSync(join(dir, 'dist')).map((file) => readFileSync(join(dir, 'dist', file), 'utf8'));
  return LAB_WORDS.filter((word) => code.some((text) => text.includes(word)));
}

it('builds the lab into the package, and leaves it out of the images', async () => {
  for (const [, sources] of buildStage.matchAll(/^COPY (.+) \S+$/gm)) {
    for (const path of sources.split(' ')) cpSync(projectPath(path), join(dir, path), { recursive: true });
  }
  symlinkSync(projectPath('node_modules'), join(dir, 'node_modules'));
  expect(await labWordsAfter('npm run prepare')).toEqual(LAB_WORDS);

  expect(await labWordsAfter(/^RUN (npm run build.*)$/m.exec(buildStage)![1])).toEqual([]);
  expect(await run(process.execPath, [join(dir, 'dist/rekindle.js'), 'demo'])).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/^error: this image holds no demo. Run "npm start" .*\n$/),
  });
});

it('copies no code into an image but that bundle', () => {
  const sources = [...dockerfile.replace(buildStage, '').matchAll(/^(?:COPY|ADD) (.+) \S+$/gm)].map(([, from]) => from);
  expect(new Set(sources)).toEqual(new Set(['LICENSE', 'package.json', '--from=build /src/dist']));
});
