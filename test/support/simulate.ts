import { run } from '../../src/lab/programs.js';
import { projectPath } from '../../src/lab/project.js';

export const simulate = (...args: string[]) =>
  run('npm', ['run', '-s', 'simulate', '--', ...args], { cwd: projectPath() });
