import { Command } from 'commander';
import { stopSignal } from '../src/cli/stop-signal.js';
import { runChaos } from '../test/rigs/chaos/chaos.js';
import { byThirds, isFlat } from '../test/rigs/chaos/memory.js';
import { MINUTE } from '../src/utils/duration.js';
import { describeExcuses } from '../test/rigs/safety/excuses.js';
import { wholeNumber } from './whole-number.js';

/** In a shorter run the controller is still warming up. */
const MINUTES_TO_JUDGE_MEMORY = 20;

const { seed, minutes, nodes, faults } = new Command('npm run chaos --')
  .description('Kills and freezes the controller and the control plane of a busy lab, and checks the safety rules.')
  .option('--seed <number>', 'fixes the choices', wholeNumber(0), 1)
  .option('--minutes <count>', 'how long the faults go on', wholeNumber(1), 30)
  .option('--nodes <count>', 'machines, each with an agent and a BMC', wholeNumber(3), 30)
  .option('--no-faults', 'only machines and agents fail, so that one long term shows its memory')
  .parse()
  .opts<{ seed: number; minutes: number; nodes: number; faults: boolean }>();

const tell = (what: string): void => console.log(`${new Date().toISOString()} ${what}`);
const { violations, excuses, counts, memory } = await runChaos({
  seed,
  nodes,
  faults,
  durationMs: minutes * MINUTE,
  signal: stopSignal(),
  tell,
});

for (const [what, count] of [...counts].sort()) console.log(`${String(count).padStart(8)}  ${what}`);
console.log(describeExcuses(excuses));
const thirds = byThirds(memory);
console.log(`Resident memory by thirds: ${thirds.map(({ rssMib }) => rssMib.toFixed(0)).join(', ')} MiB`);
console.log(`Old heap after a collection: ${thirds.map(({ heapMib }) => heapMib.toFixed(1)).join(', ')} MiB`);
const leaks = minutes >= MINUTES_TO_JUDGE_MEMORY && !isFlat(thirds);
if (leaks) console.log('The memory grew by more than a tenth from the second third to the last.');
for (const { rule, message } of violations) console.log(`${rule} is broken ${message}`);
console.log(
  violations.length === 0
    ? 'No rule was broken.'
    : `Repeat it with: npm run chaos -- --seed ${seed} --minutes ${minutes} --nodes ${nodes}${faults ? '' : ' --no-faults'}`,
);
process.exitCode = leaks || violations.length > 0 ? 1 : 0;
