import { join } from 'shlex';
import { labEnvironment } from '../../src/lab/daemon.js';
import { type Environment, outputOf } from '../../src/lab/programs.js';
import { EXECUTABLE } from '../../src/lab/project.js';

/** What `rekindle` writes to a terminal of 80 columns, which script(1) gives it. Throws if the command fails. */
export function onTerminal(args: readonly string[], env: Environment = {}): Promise<string> {
  const command = `stty cols 80 rows 24; exec ${join([process.execPath, EXECUTABLE, ...args])}`;
  return outputOf('script', ['-qec', command, '/dev/null'], {
    env: labEnvironment({ ...env, TERM: 'xterm', NO_COLOR: undefined }),
  });
}
