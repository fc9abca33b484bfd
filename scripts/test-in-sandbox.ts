import { stopSignal } from '../src/cli/stop-signal.js';
import { messageOf } from '../src/utils/errors.js';
import { runInSandbox, whyNoSandbox } from '../test/rigs/nodes/sandbox.js';
import { NODE_SUPPLIES } from '../test/rigs/nodes/supplies.js';
import { GUEST_SUPPLIES, whyNoGuests } from '../test/rigs/vm/supplies.js';

const CANNOT_RUN_HERE = 77;

/** By their folder in `test`. */
const SUITES = new Map([
  ['nodes', { title: 'The tests on real nodes', supplies: NODE_SUPPLIES, whyNot: whyNoSandbox }],
  ['vm', { title: 'The tests in a virtual machine', supplies: GUEST_SUPPLIES, whyNot: whyNoGuests }],
]);

const [name = '', ...args] = process.argv.slice(2);
const suite = SUITES.get(name);
if (!suite) throw new Error(`name a suite: ${[...SUITES.keys()].join(' or ')}`);

const obstacle = await suite.whyNot();
if (obstacle) console.error(`${suite.title} cannot run here: ${obstacle}.`);
if (obstacle || args.includes('--probe')) process.exit(obstacle ? CANNOT_RUN_HERE : 0);

const jest = ['npm', 'run', '-s', 'jest', '--', `--config=test/${name}/jest.config.js`, ...args];
try {
  process.exitCode = await runInSandbox(suite.supplies, jest, stopSignal());
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}
