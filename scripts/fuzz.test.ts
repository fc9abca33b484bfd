import { expect, it } from '@jest/globals';
import { run } from '../src/lab/programs.js';
import { projectPath } from '../src/lab/project.js';
import { TARGETS } from './fuzz/targets.js';

it('finds no fault in any parser, on inputs of which each accepts some and refuses others', async () => {
  const { stdout, code } = await run('npm', ['run', '-s', 'fuzz', '--', '--inputs=5000'], { cwd: projectPath() });
  const results = [...stdout.matchAll(/^([\w-]+): 5000 inputs, (\d+) accepted/gm)];
  expect(stdout).not.toContain('FAILS');
  expect([code, results.map(([, name]) => name)]).toEqual([0, Object.keys(TARGETS)]);
  for (const [, , accepted] of results) expect(Number(accepted) > 100 && Number(accepted) < 4900).toBe(true);
});
