import { parentPort, workerData } from 'node:worker_threads';
import { Random } from '../../test/rigs/random.js';
import { mutate } from './mutate.js';
import { TARGETS } from './targets.js';

export interface Job {
  readonly target: string;
  readonly from: number;
  readonly inputs: number;
  /** The seed in hand. It can be read while the thread hangs, and after it has run out of memory. */
  readonly progress: Int32Array;
}

export interface Report {
  readonly accepted: number;
  readonly slowestMs: number;
}

const { target, from, inputs, progress } = workerData as Job;
const { samples = [], check } = TARGETS[target] ?? {};
let [accepted, slowestMs] = [0, 0];
for (let seed = from; seed < from + inputs; seed++) {
  Atomics.store(progress, 0, seed);
  const text = mutate(new Random(seed), samples);
  const start = performance.now();
  if (check?.(text)) accepted++;
  slowestMs = Math.max(slowestMs, performance.now() - start);
}
parentPort?.postMessage({ accepted, slowestMs } satisfies Report);
