import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Argument, Command } from 'commander';
import { Random } from '../test/rigs/random.js';
import { SECOND } from '../src/utils/duration.js';
import { messageOf } from '../src/utils/errors.js';
import { truncate } from '../src/utils/text.js';
import { withBundle } from './bundle.js';
import { mutate } from './fuzz/mutate.js';
import { TARGETS } from './fuzz/targets.js';
import type { Job, Report } from './fuzz/worker.js';
import { wholeNumber } from './whole-number.js';

/** For one input. It is far above what a linear parser needs on a busy machine, and far below a quadratic one. */
const TIME_CAP_MS = 10 * SECOND;
const MEMORY_CAP_MB = 256;

const command = new Command('npm run fuzz --')
  .description("Feeds mutated input to the project's own parsers, under a cap on time and memory.")
  .addArgument(new Argument('[parsers...]', 'all of them by default').choices(Object.keys(TARGETS)))
  .option('--inputs <count>', 'for each parser', wholeNumber(1), 100_000)
  .option('--from <seed>', 'that of the first input', wholeNumber(0), 0)
  .parse();
const { inputs, from } = command.opts<{ inputs: number; from: number }>();

async function fuzz(file: string, target: string): Promise<void> {
  const progress = new Int32Array(new SharedArrayBuffer(4));
  const workerData: Job = { target, from, inputs, progress };
  const worker = new Worker(file, {
    workerData,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: MEMORY_CAP_MB },
  });
  let lastSeed = -1;
  const watchdog = setInterval(() => {
    if (progress[0] === lastSeed) worker.emit('error', new Error(`no answer within ${TIME_CAP_MS / SECOND} s`));
    lastSeed = progress[0] ?? 0;
  }, TIME_CAP_MS);
  try {
    const [{ accepted, slowestMs }] = (await once(worker, 'message')) as [Report];
    console.log(`${target}: ${inputs} inputs, ${accepted} accepted, the slowest in ${slowestMs.toFixed(0)} ms`);
  } catch (error) {
    const seed = progress[0] ?? 0;
    const text = mutate(new Random(seed), TARGETS[target]?.samples ?? []);
    console.log(
      `${target} FAILS on ${truncate(JSON.stringify(text), 300)} (${text.length} characters): ${truncate(messageOf(error), 500)}`,
    );
    console.log(`Repeat it with: npm run fuzz -- ${target} --from ${seed} --inputs 1`);
    process.exitCode = 1;
  } finally {
    clearInterval(watchdog);
    await worker.terminate();
  }
}

await withBundle('scripts/fuzz/worker.ts', undefined, async (file) => {
  for (const target of command.args.length > 0 ? command.args : Object.keys(TARGETS)) await fuzz(file, target);
});
