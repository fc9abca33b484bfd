import { stopSignal } from '../src/cli/stop-signal.js';
import { runInSandbox, whyNoSandbox } from '../test/rigs/nodes/sandbox.js';
import { messageOf } from '../src/utils/errors.js';

const CANNOT_RUN_HERE = 77;

const obstacle = await whyNoSandbox();
if (obstacle) console.error(`The tests on real nodes cannot run here: ${obstacle}.`);
if (obstacle || process.argv.includes('--probe')) process.exit(obstacle ? CANNOT_RUN_HERE : 0);

const jest = ['npm', 'run', '-s', 'jest', '--', '--config=test/nodes/jest.config.js', ...process.argv.slice(2)];
try {
  process.exitCode = await runInSandbox(jest, stopSignal());
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}
