import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { Command, Option } from 'commander';
import { HOUR, SECOND } from '../src/utils/duration.js';
import { describeExcuses, type Excuse } from '../test/rigs/safety/excuses.js';
import { withBundle } from './bundle.js';
import { PLANTED_BUGS } from './simulate/planted-bugs.js';
import type { Job, Report } from './simulate/worker.js';
import { wholeNumber } from './whole-number.js';

const TRACE_LINES = 60;

const options = new Command('npm run simulate --')
  .description('Runs the controllers and agents on simulated clusters with faults, and checks the safety rules.')
  .option('--watchdog', 'run the other family of seeds, in which nodes are fenced by their watchdogs')
  .option('--seeds <count>', 'how many seeds to run', wholeNumber(1), 1000)
  .option('--from <seed>', 'the first of them', wholeNumber(0), 0)
  .option('--every <count>', 'the step from one seed to the next', wholeNumber(1), 1)
  .option('--trace <seed>', 'run one seed, and print all that happens', wholeNumber(0))
  .option('--jobs <count>', 'threads', wholeNumber(1), availableParallelism())
  .option('--keep-going', 'list every seed that fails, instead of stopping at the first')
  .addOption(new Option('--plant <bug>', 'run with this bug in the product').choices(Object.keys(PLANTED_BUGS)))
  .parse()
  .opts<{
    watchdog?: boolean;
    seeds: number;
    from: number;
    every: number;
    trace?: number;
    jobs: number;
    keepGoing?: boolean;
    plant?: string;
  }>();

const totals = new Map<string, number>();
const excused = new Map<Excuse, number>();
const failures: number[] = [];
let begun = 0;

function add(what: string, count: number): void {
  totals.set(what, (totals.get(what) ?? 0) + count);
}

async function ask(worker: Worker, job: Job): Promise<Report> {
  worker.postMessage({ ...job, watchdog: options.watchdog });
  return ((await once(worker, 'message')) as [Report])[0];
}

async function runSeeds(worker: Worker): Promise<void> {
  while (begun < options.seeds && (failures.length === 0 || options.keepGoing)) {
    const seed = options.from + options.every * begun++;
    const { violation, counts, excuses, steps, simulatedMs } = await ask(worker, { seed });
    for (const [what, count] of [...counts, ['steps', steps], ['simulated hours', simulatedMs / HOUR]] as const)
      add(what, count);
    for (const [name, count] of excuses) excused.set(name, (excused.get(name) ?? 0) + count);
    if (violation) console.log(`Seed ${seed} breaks ${violation.rule}: ${violation.message.split('\n', 1).join()}`);
    if (violation) failures.push(seed);
    if ((seed + 1) % 10_000 === 0) console.error(`At seed ${seed + 1}`);
  }
}

async function showTrace(worker: Worker, seed: number, lines: number): Promise<boolean> {
  const { trace = [], violation } = await ask(worker, { seed, withTrace: true });
  console.log(trace.slice(-lines).join('\n'));
  return violation === undefined;
}

async function run(workers: readonly [Worker, ...Worker[]]): Promise<boolean> {
  if (options.trace !== undefined) return showTrace(workers[0], options.trace, Infinity);
  await Promise.all(workers.map(runSeeds));
  const [failed] = failures;
  if (failed === undefined || options.keepGoing) {
    for (const [what, count] of [...totals].sort()) console.log(`${count.toFixed(0).padStart(10)}  ${what}`);
    console.log(describeExcuses(excused));
  } else {
    await showTrace(workers[0], failed, TRACE_LINES);
    const more = `${options.plant ? ` --plant ${options.plant}` : ''}${options.watchdog ? ' --watchdog' : ''}`;
    console.log(`All of it: npm run simulate -- --trace ${failed}${more}`);
  }
  const passed = begun - failures.length;
  console.log(`Seeds: ${passed} passed and ${failures.length} failed in ${(performance.now() / SECOND).toFixed(0)} s`);
  return failed === undefined;
}

await withBundle('scripts/simulate/worker.ts', PLANTED_BUGS[options.plant ?? ''], async (file) => {
  // Nearly all that a run allocates is garbage at once.
  const start = (): Worker => new Worker(file, { execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 192 } });
  const workers = [start(), ...Array.from({ length: options.jobs - 1 }, start)] as const;
  process.exitCode = (await run(workers).finally(() => Promise.all(workers.map((one) => one.terminate())))) ? 0 : 1;
});
