import { availableParallelism, cpus } from 'node:os';
import { Argument, Command } from 'commander';
import { wholeNumber } from '../scripts/whole-number.js';
import { plainText, table } from '../src/cli/terminal/layout.js';
import { stopSignal } from '../src/cli/stop-signal.js';
import { installer } from '../src/lab/install/progress.js';
import { ensureSystemPrograms, FENCING_PROGRAMS } from '../src/lab/install/system-packages.js';
import { projectPath } from '../src/lab/project.js';
import { agent } from './parts/agent.js';
import { fences } from './parts/fences.js';
import { handOver } from './parts/hand-over.js';
import type { Settings } from './parts/part.js';
import { scale } from './parts/scale.js';

const PARTS = { fences, 'hand-over': handOver, scale, agent };

const command = new Command('npm run bench --')
  .description(
    'Measures rekindle on a real control plane. With FAR_BIN, fence-agents-remediation gets the same fences.',
  )
  .addArgument(new Argument('[parts...]', 'all of them by default').choices(Object.keys(PARTS)))
  .option('--runs <count>', 'of each fence; the median counts', wholeNumber(1), 3)
  .option('--nodes <count>', 'in the large cluster', wholeNumber(200), 5000)
  .option(
    '--chart <file>',
    'where the chart of the fences goes',
    projectPath(process.env.FAR_BIN ? 'docs/images/fences.svg' : '.cache/fences.svg'),
  )
  .parse();

const settings = { ...command.opts<Omit<Settings, 'signal'>>(), signal: stopSignal() };
await ensureSystemPrograms(FENCING_PROGRAMS, installer(settings));
console.log(`Node.js ${process.version} on ${availableParallelism()} cores of ${cpus()[0]?.model ?? 'a processor'}`);
for (const [name, part] of Object.entries(PARTS)) {
  if (command.args.length > 0 && !command.args.includes(name)) continue;
  const { header, rows } = await part(settings);
  console.log(`\n${plainText(table([header, ...rows], Infinity))}`);
}
