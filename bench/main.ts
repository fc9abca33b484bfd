import { availableParallelism, cpus } from 'node:os';
import { Argument, Command, Option } from 'commander';
import { wholeNumber } from '../scripts/whole-number.js';
import { plainText, table } from '../src/cli/terminal/layout.js';
import { stopSignal } from '../src/cli/stop-signal.js';
import { installer } from '../src/lab/install/progress.js';
import { ensureSystemPrograms, FENCING_PROGRAMS } from '../src/lab/install/system-packages.js';
import { projectPath } from '../src/lab/project.js';
import { agent } from './parts/agent.js';
import { FENCE_CASES, fences } from './parts/fences.js';
import { handOver } from './parts/hand-over.js';
import { MANY_FENCES_CASES, manyFences } from './parts/many-fences.js';
import type { Settings } from './parts/part.js';
import { records } from './parts/records.js';
import { recovery, RECOVERY_CASES } from './parts/recovery.js';
import { redfish } from './parts/redfish.js';
import { scale } from './parts/scale.js';
import { watch } from './parts/watch.js';

const PARTS = {
  fences,
  redfish,
  'many-fences': manyFences,
  recovery,
  'hand-over': handOver,
  scale,
  watch,
  records,
  agent,
};
const CASES = Object.keys({ ...FENCE_CASES, ...MANY_FENCES_CASES, ...RECOVERY_CASES });

const command = new Command('npm run bench --')
  .description(
    'Measures rekindle on a real control plane. The same fences go to fence-agents-remediation if FAR_BIN names ' +
      'its manager, and to another build of rekindle if REKINDLE_BASELINE names its rekindle.js. With NHC_BIN and NHC_CRD too, ' +
      'recovery is compared with NodeHealthCheck.',
  )
  .addArgument(new Argument('[parts...]', 'all of them by default').choices(Object.keys(PARTS)))
  .option('--runs <count>', 'of each fence or death; the median counts', wholeNumber(1), 3)
  .addOption(
    new Option('--cases <names...>', 'of fences, many-fences and recovery').choices(CASES).default(CASES, 'all'),
  )
  .option('--no-floor', 'leave the floor out of the fences')
  .option('--fences <count>', 'at once, in many-fences', wholeNumber(10), 200)
  .option('--time-limit <seconds>', 'for each case of many-fences', wholeNumber(1), 600)
  .option('--nodes <count>', 'in the large cluster', wholeNumber(200), 5000)
  .option('--records <count>', 'that are stored, in records', wholeNumber(10), 20_000)
  .option('--chart <file>', 'where the chart of the fences goes', projectPath('.cache/fences.svg'))
  .parse();

const settings = { ...command.opts<Omit<Settings, 'signal'>>(), signal: stopSignal() };
const agents = ['dummy', 'redfish'].map((name) => ({
  program: `fence_${name}`,
  apt: [`fence-agents-${name}|fence-agents`],
}));
await ensureSystemPrograms([...FENCING_PROGRAMS, ...agents], installer(settings));
console.log(`Node.js ${process.version} on ${availableParallelism()} cores of ${cpus()[0]?.model ?? 'a processor'}`);
for (const [name, part] of Object.entries(PARTS)) {
  if (command.args.length > 0 && !command.args.includes(name)) continue;
  const { header, rows, faults = [] } = await part(settings);
  console.log(`\n${plainText(table([header, ...rows], Infinity))}`);
  for (const fault of faults) console.log(`FAILED: ${fault}`);
  if (faults.length > 0) process.exitCode = 1;
}
